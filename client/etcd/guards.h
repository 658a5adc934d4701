/* A commit's guards as the comparisons of one transaction.
 *
 * A few are compared one by one. More than etcd takes are checked by reading them first; the
 * transaction then only asks that nothing among them has been written since, and nothing removed.
 */
#pragma once

#include "client/etcd/gateway.h"

/* Leaves room for one more. -EAGAIN, with no message, as from esc_etcd_check_guards. */
int esc_etcd_comparisons(struct esc_gateway *gateway, const struct esc_commit *commit,
			 struct esc_arena *arena, struct esc_wire_list *ret, size_t *ret_guard,
			 struct esc_err *err);
/* -EAGAIN, with no message, names the first guard that does not hold now. */
int esc_etcd_check_guards(struct esc_gateway *gateway, const struct esc_commit *commit,
			  size_t *ret_guard, struct esc_err *err);
