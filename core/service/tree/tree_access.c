/* Decides whether a caller may open a file of the tree, and audits the open. */
#include "core/service/audit/audit.h"
#include "core/service/tree/tree.h"

/* Listing an org, a project or an environment takes `r`; anything inside takes `rx`, and a past
 * revision `rwx`. */
static enum esc_rights rights_for(const struct esc_open_check *check) {
	if (check->file->takes_rwx)
		return ESC_MAY_SAVE;
	return esc_str_is(check->path, check->file->record->name.text) ? ESC_READ : ESC_MAY_OPEN;
}

static const struct esc_caller *checked_caller(const struct esc_open_check *check) {
	return check->effective_caller ? check->effective_caller : check->caller;
}

static bool needs_groups(const struct esc_open_check *check) {
	return esc_policy_needs_groups(&check->file->record->policy, checked_caller(check),
				       rights_for(check));
}

static bool folder_needs_groups(const struct esc_open_check *check, size_t index) {
	const struct esc_cached *held = check->file->held_above[index];
	return held && esc_policy_needs_groups(held->content, checked_caller(check), ESC_SEARCH);
}

bool esc_tree_needs_groups(const struct esc_open_check *check) {
	if (check->effective_caller)
		return false;
	for (size_t i = 0; i < ESC_COUNT(check->file->held_above); i++)
		if (folder_needs_groups(check, i))
			return true;
	return !check->kernel_checked && needs_groups(check);
}

/* The groups of a caller in another pid namespace cannot be learnt. Where they decide, it is left
 * to the kernel, which checks them whenever a path leads through the folder. */
static bool may_reach(const struct esc_open_check *check) {
	for (size_t i = 0; i < ESC_COUNT(check->file->held_above); i++) {
		const struct esc_cached *held = check->file->held_above[i];
		if (held && !esc_policy_allows(held->content, checked_caller(check), ESC_SEARCH) &&
		    (checked_caller(check)->groups || !folder_needs_groups(check, i)))
			return false;
	}
	return true;
}

int esc_tree_permit(const struct esc_open_check *check) {
	if (!may_reach(check))
		return -EACCES;
	if (!checked_caller(check)->groups && needs_groups(check))
		return check->kernel_checked ? 0 : -EACCES;
	return esc_policy_allows(&check->file->record->policy, checked_caller(check),
				 rights_for(check))
		       ? 0
		       : -EACCES;
}

int esc_tree_open(struct esc_service *service, const struct esc_open_check *check,
		  struct esc_err *err) {
	int outcome = esc_tree_permit(check);
	if (outcome == 0)
		outcome = check->outcome;
	struct esc_str path = check->path;
	path.len -= ESC_MIN(path.len, check->file->secret_tail);
	struct esc_event event = esc_event_of(check->caller, "open", path, outcome);
	event.revision = check->file->revision;
	event.subjects = check->file->subjects;
	int rc = esc_audit_record(service, &event, check->blocking, err);
	return rc < 0 ? rc : outcome;
}
