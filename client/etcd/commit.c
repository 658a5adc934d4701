#include "client/etcd/commit.h"

#include "client/etcd/gateway.h"
#include "core/base/backoff.h"
#include "core/base/lock.h"
#include "core/keys/key.h"

enum {
	RECEIPTS = 1024,
	LOST_TRIES_MAX = 3,
	/* Outcomes of a try that did not happen and never will. */
	OVERTAKEN = 1,
	LOST,
};

static struct esc_etcd_span key_of(struct esc_wire wire, const struct esc_receipt *receipt) {
	return esc_wire_key(wire, ESC_ETCD_RECEIPT,
			    esc_arena_printf(wire.arena, "%u", receipt->chance.number % RECEIPTS));
}

static struct esc_str mark_of(const struct esc_receipt *receipt) {
	return (struct esc_str){ (const char *)receipt->chance.mark, sizeof(receipt->chance.mark) };
}

/* Afterwards the try cannot happen. Gives the receipt's version, or 0 if this is what wrote it. */
static int forbid(struct esc_gateway *gateway, const struct esc_receipt *receipt,
		  struct esc_etcd_call call, uint64_t *ret_version, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_wire wire = esc_gateway_wire(gateway, &arena);
	struct esc_etcd_span key = key_of(wire, receipt);
	struct esc_str is_unused = esc_wire_is_untouched(wire, key, receipt->since);
	struct esc_str spoil = esc_wire_put(wire, key, ESC_STR("")),
		       look = esc_wire_get_version(wire, key);
	call.path = "kv/txn";
	call.body = esc_wire_txn(wire, (struct esc_wire_list){ &is_unused, 1 },
				 (struct esc_wire_list){ &spoil, 1 },
				 (struct esc_wire_list){ &look, 1 });
	ESC_ETCD_JSON(reply);
	int rc = esc_gateway_call(gateway, &call, &arena, &reply, err);
	*ret_version = esc_wire_version_at(reply, 0);
	return rc;
}

static struct esc_etcd_call insistent(const struct esc_gateway *gateway) {
	return (struct esc_etcd_call){ .deadline = esc_gateway_deadline(gateway),
				       .manner = ESC_ETCD_INSIST };
}

/* Reads the receipt's history back from a revision, or from now if that is 0. Returns 0 if the try
 * happened, or LOST. */
static int trace(struct esc_gateway *gateway, const struct esc_receipt *receipt, uint64_t revision,
		 uint64_t *ret_revision, struct esc_err *err) {
	const struct esc_etcd_call call = insistent(gateway);
	int rc;
	do {
		ESC_ARENA(arena);
		struct esc_lookup lookup = { .span = key_of(esc_gateway_wire(gateway, &arena),
							    receipt),
					     .revision = revision,
					     .call = call };
		struct esc_item item = { 0 };
		rc = esc_etcd_look_up(gateway, &lookup, &arena, &item, err);
		*ret_revision = item.version;
		if (rc == 0 && esc_str_eq(item.value, mark_of(receipt)))
			return 0;
		revision = item.version ? item.version - 1 : 0;
	} while (rc == 0 && revision > receipt->since);
	return rc != 0 ? rc : LOST;
}

static int settle(struct esc_gateway *gateway, const struct esc_receipt *receipt,
		  uint64_t *ret_revision, struct esc_err *err) {
	uint64_t version;
	int rc = forbid(gateway, receipt, insistent(gateway), &version, err);
	if (rc != 0)
		return rc;
	return version ? trace(gateway, receipt, version, ret_revision, err) : LOST;
}

static void add_doubt(struct esc_doubts *doubts, const struct esc_receipt *receipt) {
	ESC_LOCKED(&doubts->mutex);
	doubts->count = ESC_MIN(doubts->count + 1, ESC_COUNT(doubts->receipts));
	memmove(doubts->receipts + 1, doubts->receipts, (doubts->count - 1) * sizeof(*receipt));
	doubts->receipts[0] = *receipt;
}

/* Forgets `receipt` if it is the oldest, and sets it to the oldest that is left. */
static bool next_doubt(struct esc_doubts *doubts, struct esc_receipt *receipt) {
	ESC_LOCKED(&doubts->mutex);
	if (doubts->count &&
	    esc_str_eq(mark_of(&doubts->receipts[doubts->count - 1]), mark_of(receipt)))
		doubts->count--;
	if (doubts->count)
		*receipt = doubts->receipts[doubts->count - 1];
	return doubts->count;
}

int esc_doubts_end(struct esc_gateway *gateway, struct esc_doubts *doubts, struct esc_err *err) {
	int rc = 0;
	for (struct esc_receipt receipt = { 0 }; rc == 0 && next_doubt(doubts, &receipt);)
		rc = forbid(gateway, &receipt,
			    (struct esc_etcd_call){ .deadline = esc_gateway_deadline(gateway) },
			    &(uint64_t){ 0 }, err);
	if (rc != -ENOSPC)
		return rc;
	esc_err_clear(err); /* a full etcd takes no try either, and can still be read */
	return 0;
}

static int try_once(struct esc_gateway *gateway, struct esc_doubts *doubts,
		    const struct esc_commit *commit, uint64_t *ret_revision, size_t *ret_guard,
		    struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_wire wire = esc_gateway_wire(gateway, &arena);
	struct esc_wire_list comparisons, operations = esc_etcd_operations(wire, commit);
	int rc = esc_etcd_comparisons(gateway, commit, &arena, &comparisons, ret_guard, err);
	struct esc_receipt receipt = { gateway->revision };
	if (rc == 0)
		rc = esc_random(&receipt.chance, sizeof(receipt.chance), err);
	if (rc != 0)
		return rc;
	esc_wire_add(wire, &comparisons,
		     esc_wire_is_untouched(wire, key_of(wire, &receipt), receipt.since));
	esc_wire_add(wire, &operations,
		     esc_wire_put(wire, key_of(wire, &receipt), mark_of(&receipt)));

	struct esc_etcd_call call = { .path = "kv/txn",
				      .body = esc_wire_txn(wire, comparisons,
							   esc_etcd_nest(wire, operations),
							   (struct esc_wire_list){ 0 }),
				      .deadline = esc_gateway_deadline(gateway),
				      .manner = ESC_ETCD_WRITE };
	ESC_ETCD_JSON(reply);
	rc = esc_gateway_call(gateway, &call, &arena, &reply, err);
	*ret_revision = esc_wire_revision(reply);
	if (rc == 0)
		return json_is_true(json_object_get(reply, "succeeded")) ? 0 : OVERTAKEN;
	/* etcd refuses the transaction that fills it only after running it. */
	if (rc == -ENOSPC &&
	    trace(gateway, &receipt, 0, ret_revision, &(struct esc_err){ 0 }) == 0) {
		esc_err_clear(err);
		return 0;
	}
	if (!call.is_in_doubt)
		return rc;
	esc_err_clear(err);
	rc = settle(gateway, &receipt, ret_revision, err);
	if (rc >= 0)
		return rc;
	add_doubt(doubts, &receipt);
	return esc_fail(err, ESC_HTTP_OUTAGE,
			"the change may or may not have been made; look before you repeat it");
}

int esc_etcd_commit(struct esc_gateway *gateway, struct esc_doubts *doubts,
		    const struct esc_commit *commit, uint64_t *ret_revision, size_t *ret_guard,
		    struct esc_err *err) {
	struct esc_backoff backoff = { 0 };
	for (int lost = 0;;) {
		int rc = try_once(gateway, doubts, commit, ret_revision, ret_guard, err);
		if (rc <= 0)
			return rc;
		if (rc == LOST && ++lost == LOST_TRIES_MAX)
			return esc_fail(
				err, ESC_HTTP_OUTAGE,
				"etcd keeps losing the change, which has not been made; a large "
				"one may need a longer timeout in config.yaml");
		/* If the guards all hold, it was a neighbour or the receipt that another wrote. */
		rc = esc_etcd_check_guards(gateway, commit, ret_guard, err);
		if (rc != 0)
			return rc;
		if (!esc_backoff_wait(&backoff))
			return esc_fail(err, -EBUSY,
					"the store keeps being changed by others; try again");
	}
}
