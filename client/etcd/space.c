/* Reads etcd's size and quota, and compacts its history. */
#include "client/etcd/gateway.h"

#include <inttypes.h>
#include <stdlib.h>

#define QUOTA_DEFAULT (UINT64_C(2) << 30)
#define QUOTA_METRIC "\netcd_server_quota_backend_bytes "

/* Before version 3.6, only the metrics have the quota. Returns 0 if they cannot be had. */
static uint64_t quota_in_metrics(struct esc_gateway *gateway) {
	ESC_ARENA(arena);
	const char *member =
		gateway->address.members[gateway->member_index % gateway->address.count];
	const struct esc_http_request request = {
		.url = esc_arena_printf(&arena, "%s/metrics", member),
		.peer = &gateway->settings.peer,
		.is_tried_once = true,
	};
	struct esc_http_reply reply;
	if (esc_http_call(gateway->network, &request, esc_gateway_deadline(gateway), &arena, &reply,
			  &(struct esc_err){ 0 }) != 0)
		return 0;
	const char *line = strstr(esc_arena_copy(&arena, reply.body).ptr, QUOTA_METRIC);
	double quota = line ? strtod(line + strlen(QUOTA_METRIC), NULL) : 0;
	return quota > 0 && quota < (double)INT64_MAX ? (uint64_t)quota : 0;
}

int esc_etcd_space(struct esc_gateway *gateway, struct esc_space *ret, struct esc_err *err) {
	struct esc_etcd_call call = { .path = "maintenance/status",
				      .body = ESC_STR("{}"),
				      .deadline = esc_gateway_deadline(gateway),
				      .retry = ESC_ETCD_PROBE };
	ESC_ETCD_JSON(reply);
	int rc = esc_gateway_call(gateway, &call, &(struct esc_arena){ 0 }, &reply, err);
	if (rc != 0)
		return rc;
	uint64_t quota = esc_wire_number(reply, "dbSizeQuota");
	quota = quota ? quota : quota_in_metrics(gateway);
	*ret = (struct esc_space){ .used = esc_wire_number(reply, "dbSizeInUse"),
				   .quota = quota ? quota : QUOTA_DEFAULT };
	return 0;
}

int esc_etcd_compact(struct esc_gateway *gateway, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_etcd_call call = {
		.path = "kv/compaction",
		.body = esc_arena_printf(&arena, "{\"revision\":\"%" PRIu64 "\",\"physical\":true}",
					 (uint64_t)gateway->revision),
		.deadline = esc_gateway_deadline(gateway),
		.retry = ESC_ETCD_PROBE
	};
	ESC_ETCD_JSON(reply);
	return esc_gateway_call(gateway, &call, &arena, &reply, err);
}
