/* Makes and frees a service. All that the options point to must outlive it. Free it only after
 * every call on it has returned. */
#pragma once

#include "core/service/runtime/service.h"

struct esc_service_options {
	struct esc_repository *repo;
	/* NULL for the local one. With a remote one, only the tree, subscriptions, changes of
	 * access and the audit log work. */
	const struct esc_backend *backend;
	struct esc_providers providers;
	/* Takes the failures that have no caller to be returned to, one line each. May be NULL. */
	void (*report)(const char *message);
	int64_t audit_retention; /* 0 keeps the log for ever */
	/* Where this host counts the audit records that it could not write. May be NULL. */
	const char *loss_directory;
	struct esc_lease_policy leases;
	const char *issuer; /* the URL in OIDC tokens; may be NULL */
};

int esc_service_new(const struct esc_service_options *options, struct esc_service **ret,
		    struct esc_err *err);
/* Accepts NULL. */
void esc_service_free(struct esc_service *service);
