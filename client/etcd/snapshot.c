#include "client/etcd/snapshot.h"

#include "client/etcd/range.h"

int esc_etcd_snapshot(struct esc_gateway *gateway, struct esc_err *err) {
	ESC_ARENA(arena);
	/* Any key will do: the reply names the revision. */
	struct esc_lookup lookup = { .span = esc_wire_key(esc_gateway_wire(gateway, &arena),
							  ESC_ETCD_ITEM, ESC_STR("")),
				     .keys_only = true,
				     .call.deadline = esc_gateway_deadline(gateway) };
	int rc = esc_etcd_look_up(gateway, &lookup, &arena, &(struct esc_item){ 0 }, err);
	if (rc == 0)
		gateway->snapshot = lookup.revision;
	return rc;
}
