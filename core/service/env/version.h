/* Tagging and retracting revisions. Each takes `rwx`. */
#pragma once

#include "core/service/txn/op.h"

enum {
	ESC_REASON_MAX = 500
};

struct esc_tag_args {
	struct esc_ref ref; /* its version is the tag */
	struct esc_version target;
	bool must_exist;  /* or else -ENOENT */
	bool must_be_new; /* or else -EEXIST */
};

/* Points the tag at the target, and makes it if need be. */
ESC_DECLARE_OP(esc_tag_op, struct esc_tag_args, struct esc_none);
ESC_DECLARE_OP(esc_untag_op, struct esc_ref, struct esc_none);

struct esc_retract_args {
	struct esc_ref ref;
	bool all_before; /* every earlier revision, and not this one */
	/* Where their tags go. If NULL they must have none, and the history names the nearest
	 * earlier revision that stands, else the nearest later. */
	const struct esc_version *replacement;
	const char *reason; /* may be NULL */
};

/* -EINVAL, naming the tags, if it would move any without a replacement. A client calls it for a
 * service that has no such rule. */
int esc_retraction_check_tags(const struct esc_record *record, const struct esc_retract_args *args,
			      struct esc_err *err);
ESC_DECLARE_OP(esc_retract_op, struct esc_retract_args, struct esc_none);
