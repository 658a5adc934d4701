#include "core/service/runtime/damage.h"

int esc_damage_defer(int rc, struct esc_err *damage, struct esc_err *err) {
	if ((rc != -EIO && rc != ESC_INCOMPLETE) || !err->msg[0])
		return rc;
	if (!damage->msg[0])
		*damage = *err;
	esc_err_clear(err);
	return 0;
}

int esc_damage_outcome(int rc, const struct esc_err *damage, struct esc_err *err) {
	return rc == 0 && damage->msg[0] ? esc_fail(err, ESC_INCOMPLETE, "%s", damage->msg) : rc;
}

void esc_retract_lost(struct esc_record *record, struct esc_history history,
		      struct esc_arena *arena) {
	struct esc_retraction *all = NULL;
	size_t count = 0;
	for (size_t i = 0; i < record->retraction_count; i++)
		ESC_APPEND(arena, all, count, record->retractions[i]);
	for (size_t i = 0; i < history.count; i++) {
		const struct esc_revision_info *saved = &history.items[i];
		if (saved->is_lost && saved->revision != record->latest &&
		    !esc_record_retraction(record, saved->revision))
			ESC_APPEND(arena, all, count,
				   (struct esc_retraction){ .first = saved->revision,
							    .last = saved->revision,
							    .replacement = record->latest,
							    .reason = ESC_STR(ESC_SET_ASIDE),
							    .made = saved->made });
	}
	record->retractions = all;
	record->retraction_count = count;
}
