/* The result of one provider call, and how long it may be served. Results are reference-counted,
 * and threads may share them. */
#pragma once

#include "core/service/provider/provider.h"

/* Who wants a provider's result, and how new it must be. */
struct esc_lease_request {
	/* Whom a new call would be made for. If NULL, nothing is called, and the last result is
	 * given however old it is: it may supply a name or a type, but must never be served. */
	const struct esc_caller *caller;
	int64_t since; /* monotonic; a result confirmed since then is new enough */
	bool is_shared;
};

/* Times are on the monotonic clock, unless a comment says otherwise. */
struct esc_provider_result {
	struct esc_answer answer;
	const char *full_reason;     /* the failure with the vendor's text; see esc_vendor_error */
	int64_t expires, expires_at; /* the second is since 1970; both are 0 if it never does */
	/* Both are extended while the result is served through an outage. */
	_Atomic int64_t confirmed, serves_until;
	int64_t stale_until; /* the limit of those extensions */
	atomic_bool is_superseded;
	bool is_refusal;        /* a failure that is no outage */
	bool expired_login;     /* a reused login was refused, and will be replaced */
	atomic_bool is_revoked; /* a later call was refused, so this counts as expired */

	atomic_size_t refs;
	struct esc_arena arena;
};

#define ESC_PROVIDER_RESULT(name)                                                                  \
	ESC_AUTO(esc_provider_result_release) struct esc_provider_result *(name) = NULL

/* The result of a call that has just ended. `failure` is NULL on success. NULL if memory is
 * short. */
struct esc_provider_result *esc_provider_result_new(const struct esc_invocation *call,
						    const char *failure);
struct esc_provider_result *esc_provider_result_hold(struct esc_provider_result *result);
/* Accepts NULL, and sets the pointer to NULL. */
void esc_provider_result_release(struct esc_provider_result **result);

bool esc_provider_result_has_expired(const struct esc_provider_result *result, int64_t now);
bool esc_provider_result_serves(const struct esc_provider_result *result,
				const struct esc_lease_request *lease_request);

/* Whether the call failed, and a vendor said why. */
static inline bool esc_provider_result_has_vendor_text(const struct esc_provider_result *result) {
	return result->answer.failure && strcmp(result->full_reason, result->answer.failure) != 0;
}
