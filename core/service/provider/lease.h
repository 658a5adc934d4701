/* An in-memory cache of provider results. A lease is the entry for one call and its inputs.
 * However many callers want a result, one call is made, on a pool thread, and esc_lease_get()
 * never waits for it. Threads may share the cache. The caller releases each result that it gets. */
#pragma once

#include "core/service/provider/result.h"

struct esc_lease_policy {
	int64_t ttl;   /* how long a result with no expiry is reused */
	int64_t stale; /* how much longer a result is served through an outage */
};

struct esc_lease_hooks {
	struct esc_service *service; /* for the providers and the hooks */
	/* Called when a call ends, with the reason if it failed. If this fails, so does the
	 * call. */
	int (*audit_call)(const struct esc_invocation *call, const struct esc_caller *caller,
			  int outcome, const char *reason, struct esc_err *err);
	/* Called once the result is in the cache. */
	void (*ended)(struct esc_service *service, bool failed);
};

struct esc_leases;

/* The hooks may be zeroed. NULL if memory is short. */
struct esc_leases *esc_leases_new(struct esc_lease_policy policy, struct esc_lease_hooks hooks);
/* Cancels the running calls and waits for them. No call is started afterwards. */
void esc_leases_abandon(struct esc_leases *leases);
/* Accepts NULL, and sets the pointer to NULL. */
void esc_leases_free(struct esc_leases **leases);

/* Gives a result that is new enough for the request; it may be a failure. Otherwise returns
 * ESC_PENDING while the provider runs, ESC_UNRESOLVED if the request has no caller, -ECANCELED,
 * -ENOMEM, or -ETIME if two results have expired since the request began. `previous` may be
 * NULL: it is this call's result from before a new login changed its inputs, to be served
 * through an outage. */
int esc_lease_get(struct esc_leases *leases, const struct esc_invocation *call,
		  const struct esc_lease_request *lease_request,
		  const struct esc_provider_result *previous, struct esc_provider_result **ret);

/* The service in the hooks, or NULL. */
struct esc_service *esc_leases_service(const struct esc_leases *leases);

/* How many calls have ended. Read it before esc_lease_get(), and pass it to esc_leases_wait() to
 * wait for the next. */
uint64_t esc_leases_ended(struct esc_leases *leases);
void esc_leases_wait(struct esc_leases *leases, uint64_t ended);

/* A lease as an operator may see it. It is borrowed, and its times are on the monotonic clock. */
struct esc_lease_summary {
	const char *environment, *provider;
	bool is_running;
	unsigned failures; /* in a row */
	int64_t renews, expires;
};

/* The visitor must not use the leases. */
void esc_leases_visit(struct esc_leases *leases,
		      void (*visit)(void *context, const struct esc_lease_summary *lease),
		      void *context);
