/* A commit as one etcd transaction, which happens once or never, even when its reply is lost.
 *
 * Each attempt writes a nonce to one of a fixed set of marker keys, on condition that the key has
 * not been written since a given revision. Any later write to that key therefore aborts the
 * attempt, and the first such write in etcd's history tells whether the attempt happened.
 *
 * Arguments are borrowed. Any thread may call, several at once. */
#pragma once

#include "client/etcd/gateway.h"

struct esc_commit_marker {
	uint64_t since;
	struct {
		unsigned char nonce[16];
		uint32_t number;
	} random;
};

/* Attempts whose outcome could not be learnt, and which might yet happen. */
struct esc_pending_commits {
	pthread_mutex_t mutex;
	struct esc_commit_marker markers[64]; /* newest first */
	size_t count;
};

/* Implements the store's commit(), and gives etcd's revision. */
int esc_etcd_commit(struct esc_gateway *gateway, struct esc_pending_commits *pending,
		    const struct esc_commit *commit, uint64_t *ret_revision, size_t *ret_guard,
		    struct esc_err *err);
/* Aborts the pending attempts. After that, a read shows whether each failed commit happened. */
int esc_pending_commits_abort(struct esc_gateway *gateway, struct esc_pending_commits *pending,
			      struct esc_err *err);

/* guards.c: a commit's guards as comparisons. */

/* Builds the comparisons, leaving room for the marker's. Fails as esc_etcd_check_guards() does. */
int esc_etcd_comparisons(struct esc_gateway *gateway, const struct esc_commit *commit,
			 struct esc_arena *arena, struct esc_wire_list *ret, size_t *ret_guard,
			 struct esc_err *err);
/* ESC_CAS_FAILED, with no message, if a guard does not hold now; `ret_guard` is the first such. */
int esc_etcd_check_guards(struct esc_gateway *gateway, const struct esc_commit *commit,
			  size_t *ret_guard, struct esc_err *err);

/* writes.c: a commit's writes as operations. */

/* The most entries that a transaction may have, beside what esc_etcd_nest puts inside it. */
enum {
	ESC_ETCD_OUTER_MAX = ESC_ETCD_OPERATIONS_MAX / 2
};

/* etcd refuses to write one key twice, so only the last write to each key becomes an operation. */
struct esc_wire_list esc_etcd_operations(struct esc_wire wire, const struct esc_commit *commit);
/* Packs operations into nested transactions. etcd runs those as one, and applies its limit on
 * operations only along each path of the nesting. */
struct esc_wire_list esc_etcd_nest(struct esc_wire wire, struct esc_wire_list operations);
