#include "core/service/provider/result.h"

#include <stdlib.h>

struct esc_provider_result *esc_provider_result_new(const struct esc_invocation *call,
						    const char *failure) {
	struct esc_provider_result *result = calloc(1, sizeof(*result));
	if (!result)
		return NULL;
	result->refs = 1;
	if (failure) {
		result->answer.failure = esc_arena_strdup(&result->arena, failure);
		result->full_reason = esc_provider_full_reason(call, failure, &result->arena);
	} else {
		result->answer.value = esc_make_copy(
			&(struct esc_value_builder){ .arena = &result->arena }, call->value);
	}
	if (!failure && call->expires) {
		int64_t life = call->expires - esc_clock_wall(), now = esc_clock_monotonic();
		result->expires_at = call->expires;
		result->expires = now + ESC_MIN(life, INT64_MAX - now);
	}
	if (result->arena.exhausted)
		esc_provider_result_release(&result);
	return result;
}

struct esc_provider_result *esc_provider_result_hold(struct esc_provider_result *result) {
	result->refs++;
	return result;
}

void esc_provider_result_release(struct esc_provider_result **result) {
	if (*result && atomic_fetch_sub(&(*result)->refs, 1) == 1) {
		esc_arena_done(&(*result)->arena);
		free(*result);
	}
	*result = NULL;
}

/* Both clocks are checked: the monotonic one stops while the machine sleeps, and the wall clock
 * can be set back. */
bool esc_provider_result_has_expired(const struct esc_provider_result *result, int64_t now) {
	return result->is_revoked || (result->expires && (now >= result->expires ||
							  esc_clock_wall() >= result->expires_at));
}

bool esc_provider_result_serves(const struct esc_provider_result *result,
				const struct esc_lease_request *lease_request) {
	if (result->is_superseded || !lease_request->caller)
		return !result->is_superseded;
	int64_t now = esc_clock_monotonic();
	return (now < result->serves_until || result->confirmed >= lease_request->since) &&
	       !esc_provider_result_has_expired(result, now);
}
