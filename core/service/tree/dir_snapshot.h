/* What a directory holds, in a form that tells later which of its children have changed. */
#pragma once

#include "core/service/tree/tree.h"

/* It calls no provider. The search need only have its path and its site. Fails as esc_tree_find()
 * does; a directory that is not there is empty. */
int esc_dir_snapshot_take(struct esc_service *service, struct esc_search search,
			  struct esc_buf *ret, struct esc_err *err);

/* Adds to a listing each child that is new or differs, at any depth. Returns 1 if any has gone as
 * well, 0 if none has, or -ENOMEM. */
int esc_dir_snapshot_compare(struct esc_str before, struct esc_str after, struct esc_buf *changed);
