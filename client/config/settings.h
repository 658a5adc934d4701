/* Where the store, the key and the state are, and the rest of config.yaml. Settings live in the
 * arena that they were loaded with, and any thread may read them. */
#pragma once

#include "client/providers/table.h"

#define ESC_CONFIG_VARIABLE "ESCFS_CONFIG_DIR"

#define ESC_STORE_VARIABLE "ESCFS_STORE"
#define ESC_SYSTEM_SOCKET "/run/escfs.sock"

enum esc_store_kind {
	ESC_STORE_DIRECTORY,
	ESC_STORE_ETCD,
	ESC_STORE_SERVICE, /* http(s):// or unix: */
};

/* What callers need to know of a kind of store. esc_settings_choose_store() alone decides it. */
struct esc_store_traits {
	bool has_repo;        /* this process opens the repository and its key; else it connects */
	bool has_own_logins;  /* its users and its default org are not this host's */
	bool needs_scheduler; /* rotations run only if a mount starts them */
	bool has_local_state; /* this host's mounts keep their policy and log apart from it */
};

/* The paths are absolute. */
struct esc_settings {
	const char *folder; /* of the configuration */
	const char *store, *master_key;
	enum esc_store_kind kind;
	struct esc_store_traits traits;
	const char *state;                  /* the folder for this host's state of remote stores */
	struct esc_etcd_settings *etcd;     /* NULL if config.yaml has no such section */
	struct esc_master_settings *master; /* the same */
	int64_t audit_retention;            /* 0 keeps the log for ever */
	const char *issuer;                 /* NULL if it is not set */
	struct esc_provider_setup *providers;
};

/* `store` is as --store would give it. With NULL, ESCFS_STORE, config.yaml or the default decides.
 */
int esc_settings_load(const char *store, struct esc_arena *arena, struct esc_settings *ret,
		      struct esc_err *err);
/* Reads only what providers need, for work without a store. It needs no HOME. */
int esc_settings_load_providers(struct esc_arena *arena, struct esc_settings *ret,
				struct esc_err *err);
/* Has the settings name another store, as --store would. */
int esc_settings_choose_store(struct esc_settings *settings, const char *store,
			      struct esc_arena *arena, struct esc_err *err);
