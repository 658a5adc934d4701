/* Environments, for a caller given as an argument: every rule of access and audit is here.
 * Its operations are in open.h, env.h, save.h, version.h, access.h, grant.h, audit.h and tree.h.
 * Threads may share a service. Errors: -ENOENT, -EACCES (the policy), -EPERM (admin only), -EEXIST,
 * and -EBADMSG for a definition with errors, whose diagnostics are added to the buffer that the
 * call takes. */
#pragma once

#include "core/base/buf.h"
#include "core/service/provider/lease.h"
#include "core/service/runtime/cache.h"

#define ESC_OFFLINE_DEFAULT (300 * ESC_SECOND)

/* It is called with a lock held, so it must not call the service. Either function may be NULL. */
struct esc_listener {
	void *context;
	/* Is told of a name whose files may have changed, of "NAME/" for the list of its children,
	 * or of NULL if any may have. */
	void (*changed)(void *context, const char *name);
	/* A provider's call has ended, so what gave ESC_PENDING is worth another try. */
	void (*answered)(void *context, bool failed);
};

struct esc_service_options {
	struct esc_source *source; /* must outlive the service */
	struct esc_providers providers;
	/* Takes the failures that no caller is there to be given, one line each. May be NULL. */
	void (*report)(const char *message);
	int64_t audit_retention; /* 0 keeps the log for ever */
	/* Where this host counts the audit records that it could not write. It must outlive the
	 * service, and may be NULL. */
	const char *loss_directory;
	struct esc_lease_terms leases;
	const char
		*issuer; /* the URL in OIDC tokens, which must outlive the service; may be NULL */
	/* If the source only mirrors a service elsewhere, that one: it evaluates, and it takes the
	 * changes. Only the tree, followers and the audit log then work. */
	struct esc_conn *upstream;
};

struct esc_service;

int esc_service_new(const struct esc_service_options *options, struct esc_service **ret,
		    struct esc_err *err);
/* Accepts NULL. */
void esc_service_free(struct esc_service *service);

/* Takes in every change that has been committed, by any process. Each operation starts with it. */
int esc_service_sync(struct esc_service *service, enum esc_blocking blocking, struct esc_err *err);
/* Replaces the listener; NULL removes it. */
void esc_service_listen(struct esc_service *service, const struct esc_listener *listener);
/* Has the providers that are running give up, and waits for them. No other is called afterwards. */
void esc_service_abandon_calls(struct esc_service *service);
/* How many revisions have been evaluated for the cache. */
uint64_t esc_service_evaluations(const struct esc_service *service);
/* As esc_leases_visit(). */
void esc_service_visit_leases(struct esc_service *service,
			      void (*visit)(void *context, const struct esc_lease_summary *lease),
			      void *context);
/* How far it has caught up with the store's changes. */
uint64_t esc_service_position(const struct esc_service *service);
/* A new non-blocking descriptor with something to read, and discard, when it is time to catch up.
 */
int esc_service_watch(struct esc_service *service, struct esc_err *err);
/* As the source's failure(). */
int esc_service_upstream_failure(struct esc_service *service);
/* Reads from the store, past every cache, to learn whether it answers. */
int esc_service_probe(struct esc_service *service, struct esc_err *err);
