/* The part of tree.h that decides on an open. */
#include "core/service/audit.h"
#include "core/service/tree.h"

/* Listing an org, a project or an environment takes `r`; anything inside takes `rx`. */
static enum esc_rights rights_for(const struct esc_opening *opening) {
	return esc_str_is(opening->path, opening->file->record->name.text) ? ESC_READ
									   : ESC_MAY_OPEN;
}

static const struct esc_caller *judged(const struct esc_opening *opening) {
	return opening->sponsor ? opening->sponsor : opening->caller;
}

static bool turns_on_groups(const struct esc_opening *opening) {
	return esc_policy_needs_groups(&opening->file->record->policy, judged(opening),
				       rights_for(opening));
}

bool esc_tree_needs_groups(const struct esc_opening *opening) {
	return !opening->vouched_for && !opening->sponsor && turns_on_groups(opening);
}

int esc_tree_permit(const struct esc_opening *opening) {
	if (!judged(opening)->groups && turns_on_groups(opening))
		return opening->vouched_for ? 0 : -EACCES;
	return esc_policy_allows(&opening->file->record->policy, judged(opening),
				 rights_for(opening))
		       ? 0
		       : -EACCES;
}

int esc_tree_admit(struct esc_service *service, const struct esc_opening *opening,
		   struct esc_err *err) {
	int outcome = esc_tree_permit(opening);
	if (outcome == 0)
		outcome = opening->outcome;
	struct esc_event event = esc_event_of(opening->caller, "open", opening->path, outcome);
	event.revision = opening->file->revision;
	event.subjects = opening->file->subjects;
	int rc = esc_audit_record(service, &event, opening->patience, err);
	return rc < 0 ? rc : outcome;
}
