/* What one call of a provider gave, and for how long that may be served. */
#pragma once

#include "core/service/provider/provider.h"

/* Who wants a provider's result, and how new it must be. */
struct esc_lease_request {
	/* Whose call it would be. With none, nothing is called and the last result is taken however
	 * old it is: that may tell a name or a type, but must never be served. */
	const struct esc_caller *caller;
	int64_t since; /* on the steady clock: what has come in since then is new enough */
	bool is_shared;
};

/* Threads may share it. Times are on the steady clock, unless they say otherwise. */
struct esc_provider_result {
	struct esc_answer answer;
	const char *full_reason;     /* the failure with the vendor's text; see esc_vendor_error */
	int64_t expires, expires_at; /* the second is since 1970; both are 0 if it never does */
	/* An outage moves these on. */
	_Atomic int64_t confirmed, serves_until;
	int64_t stale_until; /* the end of that */
	atomic_bool is_superseded;
	bool is_refusal;     /* a failure that is no outage */
	bool expired_login;  /* it refused a reused login, which the next demand will replace */
	atomic_bool is_void; /* its provider has since refused, so it counts as expired */

	atomic_size_t refs;
	struct esc_arena arena;
};

#define ESC_PROVIDER_RESULT(name)                                                                  \
	ESC_AUTO(esc_provider_result_release) struct esc_provider_result *(name) = NULL

/* From a call that has just ended, with a failure unless that is NULL. NULL if memory is short. */
struct esc_provider_result *esc_provider_result_new(const struct esc_invocation *call,
						    const char *failure);
struct esc_provider_result *esc_provider_result_hold(struct esc_provider_result *result);
/* Accepts NULL, and leaves it. */
void esc_provider_result_release(struct esc_provider_result **result);

bool esc_provider_result_has_expired(const struct esc_provider_result *result, int64_t now);
bool esc_provider_result_serves(const struct esc_provider_result *result,
				const struct esc_lease_request *lease_request);

/* Whether it failed, and a vendor said why. */
static inline bool esc_provider_result_has_vendor_text(const struct esc_provider_result *result) {
	return result->answer.failure && strcmp(result->full_reason, result->answer.failure) != 0;
}
