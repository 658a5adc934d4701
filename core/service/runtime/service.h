/* A service applies every rule of access and audit to environments, for a caller that each
 * operation takes as an argument. This is the state that they share; setup/setup.h makes it.
 * Threads may share a service. Errors: -ENOENT, -EACCES (the policy), -EPERM (admin only), -EEXIST,
 * and -EBADMSG for a definition with errors, whose diagnostics are added to the buffer that the
 * call takes. */
#pragma once

#include "core/service/provider/lease.h"
#include "core/service/runtime/backend.h"
#include "core/service/runtime/write_error.h"

/* In an environment's .esc/. The audit log gives any read of a definition this path. */
#define ESC_DEFINITION_FILE "definition.yaml"
#define ESC_OFFLINE_DEFAULT (300 * ESC_SECOND)

/* Its functions run with a lock held, so they must not call the service. Either may be NULL. */
struct esc_listener {
	void *context;
	/* Takes a name whose files may have changed, "NAME/" for the list of its children, or NULL
	 * if any may have. */
	void (*changed)(void *context, const char *name);
	/* A provider's call has ended, so what gave ESC_PENDING is worth another try. */
	void (*answered)(void *context, bool failed);
};

struct esc_service {
	/* These are as in struct esc_service_options. */
	struct esc_repository *repo;
	const struct esc_backend *backend;
	struct esc_providers providers;
	const char *issuer, *loss_directory;
	void (*report)(const char *message);
	int64_t audit_retention;

	int64_t started;
	struct esc_leases *leases;
	struct esc_write_errors write_errors;
	struct esc_cache cache;
	_Atomic uint64_t evaluations;        /* of snapshots */
	struct esc_audit_queue *audit_queue; /* NULL while each event is written at once */

	pthread_mutex_t syncing;
	_Atomic uint64_t position; /* in the backend's changes; the cache holds nothing older */
	pthread_mutex_t listening;
	struct esc_listener listener;
};

/* Calls an entry of struct esc_repository_ops on the service's repository. */
#define ESC_REPO_CALL(service, entry, ...) (service)->repo->ops->entry((service)->repo, __VA_ARGS__)

/* Takes in every change that has been committed, by any process. Each operation starts with it. */
int esc_service_sync(struct esc_service *service, enum esc_blocking blocking, struct esc_err *err);
/* Invalidates a name in the cache and the listener, for a change that the backend will not report.
 */
void esc_service_invalidate(struct esc_service *service, struct esc_str name);
/* Tells the listener of a change, and leaves the cache alone. */
void esc_service_announce(struct esc_service *service, const char *name);
/* Replaces the listener; NULL removes it. */
void esc_service_listen(struct esc_service *service, const struct esc_listener *listener);
/* Logs a failure that has no caller to be returned to. */
void esc_service_report(const struct esc_service *service, const struct esc_err *err);
/* Cancels the providers that are running, and waits for them. No other is called afterwards. */
void esc_service_abandon_calls(struct esc_service *service);
/* A new non-blocking descriptor with something to read, and discard, when it is time to sync. */
int esc_service_watch(struct esc_service *service, struct esc_err *err);
/* Reads from the repository, past every cache, to learn whether it answers. */
int esc_service_probe(struct esc_service *service, struct esc_err *err);
