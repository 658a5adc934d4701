/* The repository that keeps revisions, tags, grants and the audit log in a store. Free it with
 * esc_repository_free(). Threads may share it. */
#pragma once

#include "core/keys/master.h"
#include "core/model/repository.h"
#include "core/store/store.h"

/* Returns 1 if the store has never been used, and 0 if it has. Only then may a key be made. */
int esc_repo_is_new(struct esc_store *store, struct esc_err *err);
/* Returns 1 if a key service wraps the store's keys, and 0 if not. */
int esc_repo_uses_service(struct esc_store *store, struct esc_err *err);
/* Binds a new store to the master key, and refuses another key or a newer format.
 * Returns 1 in the one process that did the binding, else 0 or -errno.
 * The store and the key must outlive the repository. */
int esc_repo_open(struct esc_store *store, struct esc_master *master, struct esc_repository **ret,
		  struct esc_err *err);
