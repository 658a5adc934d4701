/* The operations that read names and records. They open nothing, and are not audited. */
#pragma once

#include "core/service/txn/op.h"

/* Whether the name exists and the caller can reach it. */
ESC_DECLARE_OP(esc_exists_op, struct esc_name, bool);

struct esc_env_list {
	struct esc_name *items;
	size_t count;
};

/* The full names of the environments that the caller could find with `ls`, in order. */
ESC_DECLARE_OP(esc_list_op, struct esc_none, struct esc_env_list);

struct esc_describe_args {
	struct esc_name name;
	enum esc_rights rights; /* that the caller must have */
};

/* A copy of a record, without its key. The tags, labels and retractions of an environment take `r`.
 * With no rights it gives what `stat` and `getfacl` would, and tells the admin `is_protected`. */
ESC_DECLARE_OP(esc_describe_op, struct esc_describe_args, struct esc_record);
/* As little of an environment's record as a remote mount needs: its id, times, latest revision and
 * tags, and its retractions and `flushed` if they cost no further request. One that is missing or
 * closed to the caller does not exist, which is no error. */
ESC_DECLARE_OP(esc_outline_op, struct esc_name, struct esc_record);

struct esc_history_result {
	struct esc_record record;
	struct esc_history history;
};

/* The record, and every revision from 1 to its latest. It takes `r`. With ESC_INCOMPLETE, the
 * revisions start after the last damaged one. */
ESC_DECLARE_OP(esc_history_op, struct esc_name, struct esc_history_result);
