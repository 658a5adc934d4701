/* Turns a commit's guards into comparisons. A few are compared one by one. If there are more than
 * etcd takes, they are read and checked first; the transaction then only requires that no key in
 * their ranges has been written since, and that nothing has been removed. */
#include "client/etcd/commit.h"

#include <stdlib.h>

enum {
	COMPARISONS_MAX = ESC_ETCD_OUTER_MAX - 1,
	SPANS_MAX = COMPARISONS_MAX - 1
};

/* Reads and checks each guard. `ret_revision` is the revision of the first read. */
static int check(struct esc_gateway *gateway, const struct esc_commit *commit,
		 uint64_t *ret_revision, size_t *ret_guard, struct esc_err *err) {
	for (size_t at = 0; at < commit->guard_count; at += ESC_ETCD_OPERATIONS_MAX) {
		ESC_ARENA(arena);
		struct esc_wire wire = esc_gateway_wire(gateway, &arena);
		struct esc_wire_list reads = { 0 }, none = { 0 };
		size_t count = ESC_MIN(commit->guard_count - at, ESC_ETCD_OPERATIONS_MAX);
		for (size_t i = 0; i < count; i++)
			esc_wire_add(wire, &reads,
				     esc_wire_get_version(
					     wire, esc_wire_key(wire, ESC_ETCD_ITEM,
								commit->guards[at + i].key)));
		struct esc_etcd_call call = { .path = "kv/txn",
					      .body = esc_wire_txn(wire, none, reads, none),
					      .deadline = esc_gateway_deadline(gateway) };
		ESC_ETCD_JSON(reply);
		int rc = esc_gateway_call(gateway, &call, &arena, &reply, err);
		if (rc != 0)
			return rc;
		if (at == 0)
			*ret_revision = esc_wire_revision(reply);
		for (size_t i = 0; i < count; i++) {
			*ret_guard = at + i;
			if (esc_wire_version_at(reply, i) != commit->guards[at + i].version)
				return ESC_CAS_FAILED;
		}
	}
	return 0;
}

int esc_etcd_check_guards(struct esc_gateway *gateway, const struct esc_commit *commit,
			  size_t *ret_guard, struct esc_err *err) {
	return check(gateway, commit, &(uint64_t){ 0 }, ret_guard, err);
}

/* Between two neighbours among the guarded keys. */
struct gap {
	size_t before; /* the index of the later one */
	size_t shared; /* how many bytes they start with in common */
};

static int by_key(const void *a, const void *b) {
	return esc_str_cmp(((const struct esc_guard *)a)->key, ((const struct esc_guard *)b)->key);
}

static int widest_first(const void *left, const void *right) {
	const struct gap *a = left, *b = right;
	return (a->shared > b->shared) - (a->shared < b->shared);
}

static size_t shared_bytes(struct esc_str a, struct esc_str b) {
	size_t count = 0;
	while (count < a.len && count < b.len && a.ptr[count] == b.ptr[count])
		count++;
	return count;
}

/* The spans leave out the widest gaps, so that they take in few keys that others are writing. */
static void compare_spans(struct esc_wire wire, const struct esc_commit *commit, uint64_t revision,
			  struct esc_wire_list *comparisons) {
	size_t count = commit->guard_count;
	struct esc_guard *sorted = ESC_NEW(wire.arena, struct esc_guard, count);
	struct gap *gaps = ESC_NEW(wire.arena, struct gap, count - 1);
	bool *starts_span = ESC_NEW(wire.arena, bool, count);
	if (!sorted || !gaps || !starts_span)
		return;
	qsort(memcpy(sorted, commit->guards, count * sizeof(*sorted)), count, sizeof(*sorted),
	      by_key);
	for (size_t i = 1; i < count; i++)
		gaps[i - 1] =
			(struct gap){ .before = i,
				      .shared = shared_bytes(sorted[i - 1].key, sorted[i].key) };
	qsort(gaps, count - 1, sizeof(*gaps), widest_first);
	for (size_t i = 0; i < SPANS_MAX - 1; i++)
		starts_span[gaps[i].before] = true;

	for (size_t first = 0, i = 1; i <= count; i++) {
		if (i < count && !starts_span[i])
			continue;
		struct esc_etcd_span span = esc_wire_key(wire, ESC_ETCD_ITEM, sorted[first].key);
		span.end = esc_wire_next(wire,
					 esc_wire_key(wire, ESC_ETCD_ITEM, sorted[i - 1].key).key);
		esc_wire_add(wire, comparisons, esc_wire_is_untouched(wire, span, revision));
		first = i;
	}
	esc_wire_add(wire, comparisons,
		     esc_wire_is_untouched(wire, esc_wire_key(wire, ESC_ETCD_REMOVAL, ESC_STR("")),
					   revision));
}

int esc_etcd_comparisons(struct esc_gateway *gateway, const struct esc_commit *commit,
			 struct esc_arena *arena, struct esc_wire_list *ret, size_t *ret_guard,
			 struct esc_err *err) {
	struct esc_wire wire = esc_gateway_wire(gateway, arena);
	*ret = (struct esc_wire_list){ 0 };
	if (commit->guard_count > COMPARISONS_MAX) {
		uint64_t revision = 0;
		int rc = check(gateway, commit, &revision, ret_guard, err);
		if (rc == 0)
			compare_spans(wire, commit, revision, ret);
		return rc;
	}
	for (size_t i = 0; i < commit->guard_count; i++) {
		const struct esc_guard *guard = &commit->guards[i];
		esc_wire_add(wire, ret,
			     esc_wire_is_at(wire, esc_wire_key(wire, ESC_ETCD_ITEM, guard->key),
					    guard->version));
	}
	return 0;
}
