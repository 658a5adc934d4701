#include "core/service/audit/rate_limit.h"

#include "core/model/name.h"

/* An unsaved definition is audited under its org. With no import, it shows callers only their own
 * text. */
static bool is_of_unsaved_without_imports(const struct esc_event *event) {
	return event->subjects.count == 1 && !event->revision &&
	       (esc_str_is(event->kind, "read") ||
		(esc_str_is(event->kind, "open") && esc_str_starts(event->detail, "unsaved")));
}

bool esc_event_is_rate_limited(const struct esc_event *event) {
	if (esc_str_is(event->outcome, "ok"))
		return is_of_unsaved_without_imports(event);
	return esc_str_is(event->outcome, "denied") || esc_event_is_read(event) ||
	       esc_str_is(event->kind, "check");
}

/* When the table is full, the user with the most allowance left is forgotten. */
static struct esc_refusal_allowance *allowance_of(struct esc_refusals *refusals, uid_t uid) {
	struct esc_refusal_allowance *idlest = refusals->users;
	for (size_t i = 0; i < ESC_COUNT(refusals->users); i++) {
		struct esc_refusal_allowance *each = &refusals->users[i];
		if (each->uid == uid)
			return each;
		if (each->spent_until < idlest->spent_until)
			idlest = each;
	}
	*idlest = (struct esc_refusal_allowance){ .uid = uid };
	return idlest;
}

static struct esc_str environment_in(struct esc_str path) {
	size_t len = 0;
	for (int level = ESC_ORG; len < path.len; len++)
		if (path.ptr[len] == '/' && level++ == ESC_ENV)
			break;
	return esc_str_slice(path, 0, len);
}

/* A summary leaves out each field that the user can vary without limit. */
static struct esc_event summary_of(const struct esc_event *event, bool names_environment) {
	struct esc_event summary = {
		.time = event->time,
		.count = event->count,
		.kind = event->kind,
		.outcome = event->outcome,
		.uid = event->uid,
		.gid = (gid_t)-1,
		.detail = ESC_STR("too many to list"),
	};
	if (names_environment && event->subjects.count) {
		summary.path = environment_in(event->path);
		summary.subjects = (struct esc_ids){ event->subjects.items, 1 };
	}
	return summary;
}

bool esc_refusals_add(struct esc_refusals *refusals, const struct esc_event *event,
		      struct esc_audit_buffer *listed, struct esc_audit_buffer *summaries) {
	if (esc_audit_buffer_fold(listed, event))
		return true;
	struct esc_refusal_allowance *allowance = allowance_of(refusals, event->uid);
	int64_t now = esc_clock_monotonic(), spent = ESC_MAX(allowance->spent_until - now, 0);
	if (spent <= (ESC_REFUSALS_AT_ONCE - 1) * ESC_REFUSAL_INTERVAL) {
		uint32_t before = listed->used;
		if (!esc_audit_buffer_add(listed, event))
			return false;
		int64_t cost = 1 + (listed->used - before) / ESC_REFUSAL_BYTES;
		allowance->spent_until = now + spent + cost * ESC_REFUSAL_INTERVAL;
		return true;
	}
	struct esc_event summary = summary_of(event, true);
	if (esc_audit_buffer_fold(summaries, &summary))
		return true;
	if (summary.path.len && allowance->summaries++ >= ESC_REFUSAL_SUMMARIES_MAX)
		summary = summary_of(event, false);
	return esc_audit_buffer_add(summaries, &summary);
}

void esc_refusals_reset(struct esc_refusals *refusals) {
	for (size_t i = 0; i < ESC_COUNT(refusals->users); i++)
		refusals->users[i].summaries = 0;
}
