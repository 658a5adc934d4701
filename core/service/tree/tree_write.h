/* Changes environments by their paths in the tree, through the backend. A refused write is also
 * reported, and explained in .esc/errors. Arguments are borrowed. Thread-safe. */
#pragma once

#include "core/service/env/save.h"
#include "core/service/tree/tree.h"

struct esc_tree_change {
	struct esc_service *service;
	const struct esc_caller *caller;
	struct esc_str path;
	enum esc_role role; /* of the path */
	bool is_replay;     /* an earlier try at it was cut short */
};

/* Whether the caller may write in the ENV/.esc that the path is in, and that ENV's latest revision.
 */
int esc_tree_begin_write(const struct esc_tree_change *change, struct esc_revision_id *ret,
			 struct esc_err *err);
/* Saves a definition, which must follow on the base and then moves it on, or sets a tag.
 * -EBADMSG if the bytes are not valid. */
int esc_tree_write(const struct esc_tree_change *change, struct esc_str bytes,
		   struct esc_revision_id *base, bool check_only, struct esc_err *err);
/* Reports a write that never reached esc_tree_write(). */
void esc_tree_report_abandoned(const struct esc_tree_change *change, const char *reason);

/* These make and remove an org, a project or an environment, and nothing else: -EPERM. */
int esc_tree_make_directory(const struct esc_tree_change *change, struct esc_err *err);
int esc_tree_remove_directory(const struct esc_tree_change *change, struct esc_err *err);
int esc_tree_remove_tag(const struct esc_tree_change *change, struct esc_err *err);
