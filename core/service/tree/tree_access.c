/* The part of tree.h that decides on an open. */
#include "core/service/audit/audit.h"
#include "core/service/tree/tree.h"

/* Listing an org, a project or an environment takes `r`; anything inside takes `rx`, and a past
 * revision `rwx`. */
static enum esc_rights rights_for(const struct esc_open_check *opening) {
	if (opening->file->takes_rwx)
		return ESC_MAY_SAVE;
	return esc_str_is(opening->path, opening->file->record->name.text) ? ESC_READ
									   : ESC_MAY_OPEN;
}

static const struct esc_caller *judged(const struct esc_open_check *opening) {
	return opening->effective_caller ? opening->effective_caller : opening->caller;
}

static bool turns_on_groups(const struct esc_open_check *opening) {
	return esc_policy_needs_groups(&opening->file->record->policy, judged(opening),
				       rights_for(opening));
}

static bool folder_turns_on_groups(const struct esc_open_check *opening, size_t index) {
	const struct esc_cached *held = opening->file->held_above[index];
	return held && esc_policy_needs_groups(held->content, judged(opening), ESC_SEARCH);
}

bool esc_tree_needs_groups(const struct esc_open_check *opening) {
	if (opening->effective_caller)
		return false;
	for (size_t i = 0; i < ESC_COUNT(opening->file->held_above); i++)
		if (folder_turns_on_groups(opening, i))
			return true;
	return !opening->kernel_checked && turns_on_groups(opening);
}

/* The groups of a caller in another pid namespace cannot be learnt. Where they decide, it is left
 * to the kernel, which checks them whenever a path leads through the folder. */
static bool may_reach(const struct esc_open_check *opening) {
	for (size_t i = 0; i < ESC_COUNT(opening->file->held_above); i++) {
		const struct esc_cached *held = opening->file->held_above[i];
		if (held && !esc_policy_allows(held->content, judged(opening), ESC_SEARCH) &&
		    (judged(opening)->groups || !folder_turns_on_groups(opening, i)))
			return false;
	}
	return true;
}

int esc_tree_permit(const struct esc_open_check *opening) {
	if (!may_reach(opening))
		return -EACCES;
	if (!judged(opening)->groups && turns_on_groups(opening))
		return opening->kernel_checked ? 0 : -EACCES;
	return esc_policy_allows(&opening->file->record->policy, judged(opening),
				 rights_for(opening))
		       ? 0
		       : -EACCES;
}

int esc_tree_admit(struct esc_service *service, const struct esc_open_check *opening,
		   struct esc_err *err) {
	int outcome = esc_tree_permit(opening);
	if (outcome == 0)
		outcome = opening->outcome;
	struct esc_str path = opening->path;
	path.len -= ESC_MIN(path.len, opening->file->secret_tail);
	struct esc_event event = esc_event_of(opening->caller, "open", path, outcome);
	event.revision = opening->file->revision;
	event.subjects = opening->file->subjects;
	int rc = esc_audit_record(service, &event, opening->blocking, err);
	return rc < 0 ? rc : outcome;
}
