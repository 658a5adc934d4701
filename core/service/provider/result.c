#include "core/service/provider/result.h"

#include <stdlib.h>

struct esc_provider_result *esc_provider_result_new(const struct esc_invocation *call,
						    const char *failure) {
	struct esc_provider_result *reply = calloc(1, sizeof(*reply));
	if (!reply)
		return NULL;
	reply->holders = 1;
	if (failure) {
		reply->answer.failure = esc_arena_copy(&reply->arena, esc_str_of(failure)).ptr;
		reply->full_reason = esc_provider_full_reason(call, failure, &reply->arena);
	} else {
		reply->answer.value = esc_make_copy(
			&(struct esc_value_builder){ .arena = &reply->arena }, call->value);
	}
	if (!failure && call->expires) {
		int64_t life = call->expires - esc_clock_wall(), now = esc_clock_steady();
		reply->expires_at = call->expires;
		reply->expires = now + ESC_MIN(life, INT64_MAX - now);
	}
	if (reply->arena.exhausted)
		esc_provider_result_release(&reply);
	return reply;
}

struct esc_provider_result *esc_provider_result_hold(struct esc_provider_result *reply) {
	reply->holders++;
	return reply;
}

void esc_provider_result_release(struct esc_provider_result **reply) {
	if (*reply && atomic_fetch_sub(&(*reply)->holders, 1) == 1) {
		esc_arena_done(&(*reply)->arena);
		free(*reply);
	}
	*reply = NULL;
}

/* The steady clock stands still while the machine sleeps, and the other can be set back. */
bool esc_provider_result_has_expired(const struct esc_provider_result *reply, int64_t now) {
	return reply->is_void ||
	       (reply->expires && (now >= reply->expires || esc_clock_wall() >= reply->expires_at));
}

bool esc_provider_result_serves(const struct esc_provider_result *reply,
				const struct esc_lease_request *lease_request) {
	if (reply->is_superseded || !lease_request->caller)
		return !reply->is_superseded;
	int64_t now = esc_clock_steady();
	return (now < reply->serves_until || reply->confirmed >= lease_request->since) &&
	       !esc_provider_result_has_expired(reply, now);
}
