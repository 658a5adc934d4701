/* The desk that a command talks to, with the parts it stands on, and the user who runs it. */
#pragma once

#include "client/cli/common/cli.h"
#include "client/config/local_state.h"
#include "client/os/private_dir.h"
#include "core/keys/master.h"
#include "core/service/conn.h"
#include "core/store/store.h"

struct esc_client {
	/* Set these before it is opened. */
	struct esc_lease_terms leases;
	int64_t offline; /* how long known values are served while a networked store is away */
	bool may_make;   /* the command creates things, and so makes a store that is missing */

	struct esc_settings settings;
	struct esc_caller caller;
	struct esc_conn *conn;

	struct esc_local_state home;
	/* These are NULL if the store is a service elsewhere; the first two, until it is mirrored.
	 */
	struct esc_service *service;
	struct esc_source *source;
	struct esc_master *master;
	struct esc_store *store;
	const char *loss_directory;

	/* If the store is missing and may not be made, an empty one in `scratch` stands in. */
	const char *missing_store;
	struct esc_private_dir scratch;
};

#define ESC_CLIENT(name) ESC_AUTO(esc_client_done) struct esc_client name = { 0 }

/* With `may_make`, it makes a store and a key that are missing, unless the command has --dry-run.
 * `report` may be NULL. */
int esc_client_open(struct esc_client *client, struct esc_cli *cli,
		    void (*report)(const char *message), struct esc_err *err);
/* The same for a command that needs the store itself, and so refuses a service. It may make one. */
int esc_client_open_store(struct esc_client *client, struct esc_cli *cli,
			  void (*report)(const char *message), struct esc_err *err);
/* Sees that an open client has a service, for a mount or a follower. A mount keeps a home. */
int esc_client_mirror(struct esc_client *client, bool keeps_home,
		      void (*report)(const char *message), struct esc_err *err);
/* Only reads the settings, with that refusal. */
int esc_client_need_store(struct esc_cli *cli, struct esc_settings *ret, struct esc_err *err);
/* Opens only a store that is there, and neither changes nor says anything. */
int esc_client_peek(struct esc_client *client, struct esc_cli *cli, struct esc_err *err);
void esc_client_done(struct esc_client *client);
