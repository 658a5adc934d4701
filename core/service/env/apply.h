/* Saving many definitions at once, as they are kept in files. */
#pragma once

#include "core/service/txn/op.h"

struct esc_apply_item {
	struct esc_name name;
	struct esc_str label, text;
};

struct esc_apply_args {
	struct esc_apply_item *items; /* in one org, with distinct names, in any order */
	size_t count;
	const char *tag; /* if not NULL, is pointed at each one's latest revision */
	bool dry_run;
	bool allow_plaintext; /* secrets that are not encrypted */
	bool allow_foreign;   /* environments owned by neither the caller nor the project's owner */
	bool replaces_state;  /* as in struct esc_definition */
};

/* What became of one item. */
struct esc_applied {
	enum esc_effect {
		ESC_KEPT,
		ESC_CREATED,
		ESC_UPDATED
	} effect;
	struct esc_str before, after; /* with their secrets sealed */
	uint32_t revision;            /* the latest afterwards */
	bool tag_moved;
};

struct esc_apply_result {
	struct esc_applied *items; /* one for each item of the arguments */
	size_t count;
};

/* Saves each that has changed, imports first, in one commit: all or nothing. It deletes nothing. */
ESC_DECLARE_OP(esc_apply_op, struct esc_apply_args, struct esc_apply_result);
