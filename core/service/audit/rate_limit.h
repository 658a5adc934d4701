/* Limits how many of each user's refusals the audit log lists one by one. Anyone who can log in
 * can cause them at will, so the rest are only counted, in summaries. The caller does the locking.
 */
#pragma once

#include "core/service/audit/buffer.h"

/* A user's allowance gains one record in this time. */
#define ESC_REFUSAL_INTERVAL (10 * ESC_SECOND)

enum {
	ESC_REFUSALS_AT_ONCE = 100,
	/* A long record counts as several. */
	ESC_REFUSAL_BYTES = 512,
	/* How many summaries of one user, at a time, may say which environment they are about. */
	ESC_REFUSAL_SUMMARIES_MAX = 10,
	ESC_REFUSAL_USERS = 1024,
};

/* Start it zeroed. */
struct esc_refusals {
	struct esc_refusal_allowance {
		uid_t uid;
		uint32_t summaries;
		int64_t spent_until; /* on the steady clock; the allowance is whole from then on */
	} users[ESC_REFUSAL_USERS];
};

/* Whether anyone can cause the event: a denial, a read that failed, or the use of an unsaved
 * definition that imports nothing. All of these count as refusals here. */
bool esc_event_is_rate_limited(const struct esc_event *event);
/* Adds a refusal to `listed` or, past its user's allowance, to `summaries`. False if there is no
 * room. */
bool esc_refusals_add(struct esc_refusals *refusals, const struct esc_event *event,
		      struct esc_audit_buffer *listed, struct esc_audit_buffer *summaries);
/* Call it when the summaries have been emptied. */
void esc_refusals_reset(struct esc_refusals *refusals);
