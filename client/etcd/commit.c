#include "client/etcd/commit.h"

#include "core/base/backoff.h"
#include "core/base/thread.h"
#include "core/keys/key.h"

enum {
	MARKER_KEYS = 1024,
	LOST_TRIES_MAX = 3,
	/* Outcomes of an attempt that did not happen and never will. */
	CONFLICT = 1,
	LOST,
};

static struct esc_etcd_span key_of(struct esc_wire wire, const struct esc_commit_marker *marker) {
	return esc_wire_key(
		wire, ESC_ETCD_MARKER,
		esc_arena_printf(wire.arena, "%u", marker->random.number % MARKER_KEYS));
}

static struct esc_str nonce_of(const struct esc_commit_marker *marker) {
	return (struct esc_str){ (const char *)marker->random.nonce, sizeof(marker->random.nonce) };
}

/* Overwrites the marker if it is unused, so that the attempt can no longer happen. `ret_version` is
 * 0 if so, and otherwise the marker's version. */
static int abort_attempt(struct esc_gateway *gateway, const struct esc_commit_marker *marker,
			 struct esc_etcd_call call, uint64_t *ret_version, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_wire wire = esc_gateway_wire(gateway, &arena);
	struct esc_etcd_span key = key_of(wire, marker);
	struct esc_str is_unused = esc_wire_is_untouched(wire, key, marker->since);
	struct esc_str overwrite = esc_wire_put(wire, key, ESC_STR("")),
		       read_version = esc_wire_get_version(wire, key);
	call.path = "kv/txn";
	call.body = esc_wire_txn(wire, (struct esc_wire_list){ &is_unused, 1 },
				 (struct esc_wire_list){ &overwrite, 1 },
				 (struct esc_wire_list){ &read_version, 1 });
	ESC_ETCD_JSON(reply);
	int rc = esc_gateway_call(gateway, &call, &arena, &reply, err);
	*ret_version = esc_wire_version_at(reply, 0);
	return rc;
}

static struct esc_etcd_call persistent_call(const struct esc_gateway *gateway) {
	return (struct esc_etcd_call){ .deadline = esc_gateway_deadline(gateway),
				       .retry = ESC_ETCD_PERSIST };
}

/* Reads the marker's history backwards from a revision, or from now if that is 0. Returns 0 if the
 * attempt happened, or LOST. */
static int find_in_history(struct esc_gateway *gateway, const struct esc_commit_marker *marker,
			   uint64_t revision, uint64_t *ret_revision, struct esc_err *err) {
	const struct esc_etcd_call call = persistent_call(gateway);
	int rc;
	do {
		ESC_ARENA(arena);
		struct esc_lookup lookup = { .span = key_of(esc_gateway_wire(gateway, &arena),
							    marker),
					     .revision = revision,
					     .call = call };
		struct esc_item item = { 0 };
		rc = esc_etcd_look_up(gateway, &lookup, &arena, &item, err);
		*ret_revision = item.version;
		if (rc == 0 && esc_str_eq(item.value, nonce_of(marker)))
			return 0;
		revision = item.version ? item.version - 1 : 0;
	} while (rc == 0 && revision > marker->since);
	return rc != 0 ? rc : LOST;
}

static int resolve_outcome(struct esc_gateway *gateway, const struct esc_commit_marker *marker,
			   uint64_t *ret_revision, struct esc_err *err) {
	uint64_t version;
	int rc = abort_attempt(gateway, marker, persistent_call(gateway), &version, err);
	if (rc != 0)
		return rc;
	return version ? find_in_history(gateway, marker, version, ret_revision, err) : LOST;
}

static void add_pending(struct esc_pending_commits *pending,
			const struct esc_commit_marker *marker) {
	ESC_LOCKED(&pending->mutex);
	pending->count = ESC_MIN(pending->count + 1, ESC_COUNT(pending->markers));
	memmove(pending->markers + 1, pending->markers, (pending->count - 1) * sizeof(*marker));
	pending->markers[0] = *marker;
}

/* Drops `marker` if it is the oldest pending one, and sets it to the oldest that is left. */
static bool next_pending(struct esc_pending_commits *pending, struct esc_commit_marker *marker) {
	ESC_LOCKED(&pending->mutex);
	if (pending->count &&
	    esc_str_eq(nonce_of(&pending->markers[pending->count - 1]), nonce_of(marker)))
		pending->count--;
	if (pending->count)
		*marker = pending->markers[pending->count - 1];
	return pending->count;
}

int esc_pending_commits_abort(struct esc_gateway *gateway, struct esc_pending_commits *pending,
			      struct esc_err *err) {
	int rc = 0;
	for (struct esc_commit_marker marker = { 0 }; rc == 0 && next_pending(pending, &marker);)
		rc = abort_attempt(
			gateway, &marker,
			(struct esc_etcd_call){ .deadline = esc_gateway_deadline(gateway) },
			&(uint64_t){ 0 }, err);
	if (rc != -ENOSPC)
		return rc;
	esc_err_clear(err); /* a full etcd refuses the attempt too, and can still be read */
	return 0;
}

static int try_once(struct esc_gateway *gateway, struct esc_pending_commits *pending,
		    const struct esc_commit *commit, uint64_t *ret_revision, size_t *ret_guard,
		    struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_wire wire = esc_gateway_wire(gateway, &arena);
	struct esc_wire_list comparisons, operations = esc_etcd_operations(wire, commit);
	int rc = esc_etcd_comparisons(gateway, commit, &arena, &comparisons, ret_guard, err);
	struct esc_commit_marker marker = { .since = gateway->revision };
	if (rc == 0)
		rc = esc_random(&marker.random, sizeof(marker.random), err);
	if (rc != 0)
		return rc;
	esc_wire_add(wire, &comparisons,
		     esc_wire_is_untouched(wire, key_of(wire, &marker), marker.since));
	esc_wire_add(wire, &operations,
		     esc_wire_put(wire, key_of(wire, &marker), nonce_of(&marker)));

	struct esc_etcd_call call = { .path = "kv/txn",
				      .body = esc_wire_txn(wire, comparisons,
							   esc_etcd_nest(wire, operations),
							   (struct esc_wire_list){ 0 }),
				      .deadline = esc_gateway_deadline(gateway),
				      .retry = ESC_ETCD_WRITE };
	ESC_ETCD_JSON(reply);
	rc = esc_gateway_call(gateway, &call, &arena, &reply, err);
	*ret_revision = esc_wire_revision(reply);
	if (rc == 0)
		return json_is_true(json_object_get(reply, "succeeded")) ? 0 : CONFLICT;
	/* etcd refuses the transaction that fills it only after running it. */
	if (rc == -ENOSPC &&
	    find_in_history(gateway, &marker, 0, ret_revision, &(struct esc_err){ 0 }) == 0) {
		esc_err_clear(err);
		return 0;
	}
	if (!call.is_in_doubt)
		return rc;
	esc_err_clear(err);
	rc = resolve_outcome(gateway, &marker, ret_revision, err);
	if (rc >= 0)
		return rc;
	add_pending(pending, &marker);
	return esc_fail(err, ESC_OUTAGE,
			"the change may or may not have been made; look before you repeat it");
}

int esc_etcd_commit(struct esc_gateway *gateway, struct esc_pending_commits *pending,
		    const struct esc_commit *commit, uint64_t *ret_revision, size_t *ret_guard,
		    struct esc_err *err) {
	struct esc_backoff backoff = { 0 };
	for (int lost = 0;;) {
		int rc = try_once(gateway, pending, commit, ret_revision, ret_guard, err);
		if (rc <= 0)
			return rc;
		if (rc == LOST && ++lost == LOST_TRIES_MAX)
			return esc_fail(
				err, ESC_OUTAGE,
				"etcd keeps losing the change, which has not been made; a large "
				"one may need a longer timeout in config.yaml");
		/* If every guard still holds, the conflict was on the marker or on a nearby key. */
		rc = esc_etcd_check_guards(gateway, commit, ret_guard, err);
		if (rc != 0)
			return rc;
		if (!esc_backoff_wait(&backoff))
			return esc_fail(err, -EBUSY,
					"the store keeps being changed by others; try again");
	}
}
