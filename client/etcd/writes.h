/* A commit's writes as the operations of one transaction. */
#pragma once

#include "client/etcd/gateway.h"

/* The most entries that a transaction may have, beside what esc_etcd_nest puts inside it. */
enum {
	ESC_ETCD_OUTER_MAX = ESC_ETCD_OPERATIONS_MAX / 2
};

/* etcd refuses to write one key twice, so these do only what the last write to each key does. */
struct esc_wire_list esc_etcd_operations(struct esc_wire wire, const struct esc_commit *commit);
/* Packs any number of operations that can fit in a request into nested transactions, which etcd
 * runs as one, and counts only along each path. */
struct esc_wire_list esc_etcd_nest(struct esc_wire wire, struct esc_wire_list operations);
