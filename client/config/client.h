/* An open store: the connection that operations go through, the parts beneath it, and the user.
 * Opening one needs no command line:
 *
 *	ESC_CLIENT(client);
 *	rc = esc_settings_load(address, &arena, &client.settings, err);
 *	rc = esc_client_start(&client, &arena, err);
 *
 * Ownership: the client owns its parts, and the arena must outlive it.
 * Threads: one thread starts and ends a client. */
#pragma once

#include "client/config/local_state.h"
#include "client/os/private_dir.h"
#include "core/service/ops.h"

struct esc_client {
	/* Set these before the client is started. All but the settings may be zero. */
	struct esc_settings settings;
	struct esc_lease_policy leases;
	int64_t offline; /* how long known values are served while a networked store is away */
	bool may_make;   /* makes the store and its key if they are missing */
	bool is_dry_run; /* makes, upgrades and expires nothing */
	void (*report)(const char *message); /* takes the service's log lines */

	struct esc_caller caller;
	struct esc_conn *conn;

	struct esc_local_state local_state;
	struct esc_backend *backend; /* NULL unless a service elsewhere is mirrored */
	/* For a remote store these are NULL, though esc_client_start_service() makes a service. */
	struct esc_service *service;
	struct esc_repository *repo;
	struct esc_master *master;
	struct esc_store *store;
	const char *loss_directory;

	/* If the store is missing and may not be made, an empty one in `scratch` stands in. */
	const char *missing_store;
	struct esc_private_dir scratch;
};

#define ESC_CLIENT(name) ESC_AUTO(esc_client_done) struct esc_client name = { 0 }

int esc_client_start(struct esc_client *client, struct esc_arena *arena, struct esc_err *err);
/* Opens only a store that exists, and neither changes nor prints anything. */
int esc_client_start_existing(struct esc_client *client, struct esc_arena *arena,
			      struct esc_err *err);
/* Opens the state that this host keeps for its mounts of a remote store, if there is any. It needs
 * only the settings. */
int esc_client_find_local_state(struct esc_client *client, struct esc_err *err);
/* Makes sure that the client has a service, which a mount or a watch needs. For a remote store that
 * is a cache in front of the connection. A mount also keeps local state. */
int esc_client_start_service(struct esc_client *client, bool keeps_local_state,
			     struct esc_err *err);
void esc_client_done(struct esc_client *client);

/* Reads a record on which the user must have these rights. `ret` and `err` may be NULL. */
static inline int esc_client_describe(const struct esc_client *client, const struct esc_name *name,
				      enum esc_rights rights, struct esc_arena *arena,
				      struct esc_record *ret, struct esc_err *err) {
	const struct esc_describe_args args = { .name = *name, .rights = rights };
	return ESC_CALL(client->conn, esc_describe_op, &args, ret, .arena = arena, .err = err);
}
