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
