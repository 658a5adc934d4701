/* Providers' results, shared in memory for as long as they are good. However many want one, a
 * single call is made, and no caller has to wait for it here. Threads may share the leases. */
#pragma once

#include "core/service/provider/result.h"

struct esc_lease_terms {
	int64_t ttl;   /* how long a result with no expiry is reused */
	int64_t stale; /* how much longer a result is served through an outage */
};

struct esc_lease_hooks {
	struct esc_service *service; /* for the providers and the hooks */
	/* Is told how each call ended, and why if it failed. Its own failure fails the call. */
	int (*audit_call)(const struct esc_invocation *call, const struct esc_caller *caller,
			  int outcome, const char *reason, struct esc_err *err);
	/* Is told once the result is there to be had. */
	void (*ended)(struct esc_service *service, bool failed);
};

struct esc_leases;

/* The hooks may be zeroed. NULL if memory is short. */
struct esc_leases *esc_leases_new(struct esc_lease_terms policy, struct esc_lease_hooks hooks);
/* Has the calls that are running give up, and waits for them. No other is made afterwards. */
void esc_leases_abandon(struct esc_leases *leases);
/* Accepts NULL, and leaves it. */
void esc_leases_free(struct esc_leases **leases);

/* Gives a reply that meets the demand, which may be a failure. Otherwise ESC_PENDING while the
 * provider runs, ESC_UNRESOLVED if the demand has no caller, -ECANCELED, -ENOMEM, or -ETIME if two
 * results have expired during the demand. `forerunner` may be NULL: it is what this call gave
 * before a new login changed its inputs, to be served through an outage. */
int esc_lease_get(struct esc_leases *leases, const struct esc_invocation *call,
		  const struct esc_lease_request *lease_request,
		  const struct esc_provider_result *previous, struct esc_provider_result **ret);

/* That of the hooks, or NULL. */
struct esc_service *esc_leases_service(const struct esc_leases *leases);

/* How many calls have ended. Read it before asking, to wait for a later one. */
uint64_t esc_leases_ended(struct esc_leases *leases);
void esc_leases_wait(struct esc_leases *leases, uint64_t ended);

/* A lease as an operator may see it. It is borrowed, and its times are on the steady clock. */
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
