/* A commit as one transaction, which happens once or never even when its reply is lost.
 *
 * Each try writes a random mark to one of a fixed set of receipts, and holds only if that receipt
 * has not been written since a revision that the try names. So any later write to the receipt makes
 * the try impossible, and the first such write in etcd's history tells whether it happened. */
#pragma once

#include "client/etcd/gateway.h"

struct esc_receipt {
	uint64_t since;
	struct {
		unsigned char mark[16];
		uint32_t number;
	} chance;
};

/* Tries that could not be settled when they were made, and so might yet happen. */
struct esc_doubts {
	pthread_mutex_t mutex;
	struct esc_receipt receipts[64]; /* of the latest */
	size_t count;
};

/* As the store's commit. Gives etcd's revision. */
int esc_etcd_commit(struct esc_gateway *gateway, struct esc_doubts *doubts,
		    const struct esc_commit *commit, uint64_t *ret_revision, size_t *ret_guard,
		    struct esc_err *err);
/* Once it has returned 0, a read shows whether each commit that has failed did happen. */
int esc_doubts_end(struct esc_gateway *gateway, struct esc_doubts *doubts, struct esc_err *err);

/* guards.c: a commit's guards as comparisons. */

/* Leaves room for one more. -EAGAIN, with no message, as from esc_etcd_check_guards. */
int esc_etcd_comparisons(struct esc_gateway *gateway, const struct esc_commit *commit,
			 struct esc_arena *arena, struct esc_wire_list *ret, size_t *ret_guard,
			 struct esc_err *err);
/* -EAGAIN, with no message, names the first guard that does not hold now. */
int esc_etcd_check_guards(struct esc_gateway *gateway, const struct esc_commit *commit,
			  size_t *ret_guard, struct esc_err *err);

/* writes.c: a commit's writes as operations. */

/* The most entries that a transaction may have, beside what esc_etcd_nest puts inside it. */
enum {
	ESC_ETCD_OUTER_MAX = ESC_ETCD_OPERATIONS_MAX / 2
};

/* etcd refuses to write one key twice, so these do only what the last write to each key does. */
struct esc_wire_list esc_etcd_operations(struct esc_wire wire, const struct esc_commit *commit);
/* Packs any number of operations that can fit in a request into nested transactions, which etcd
 * runs as one, and counts only along each path. */
struct esc_wire_list esc_etcd_nest(struct esc_wire wire, struct esc_wire_list operations);
