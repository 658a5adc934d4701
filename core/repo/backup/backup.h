/* Writing a whole store to a file, and restoring it. The file names owners, so that it means the
 * same on any host. The caller owns the descriptor. Others may use a store during its backup. */
#pragma once

#include "core/repo/repo.h"

/* Rewrites a metadata item to name its users by principal name. Returns 1 if that changed it. */
typedef int esc_metadata_exporter(struct esc_metadata_item *metadata, struct esc_arena *arena,
				  struct esc_err *err);

/* Writes a snapshot of the store. The repository can only be freed afterwards. Returns 1 if there
 * were damaged items, which are damaged in a restored store too. */
int esc_backup_write(struct esc_repository *repository, esc_metadata_exporter *export_item, int fd,
		     struct esc_err *err);
/* Returns 1 if the start of a backup opens with this store's audit key, which no rotation changes
 * and only a restored copy shares, and 0 if not. */
int esc_backup_is_of(struct esc_repository *repository, int fd, struct esc_err *err);

/* Opens the master key for a store of which only the format and the wrapped key can be read. The
 * key is borrowed. */
typedef int esc_master_opener(void *context, struct esc_store *store, struct esc_master **ret,
			      struct esc_err *err);

/* Fills a store that is empty, or that a restore has left unfinished. Nothing can open it until the
 * whole file has proved good. */
int esc_backup_restore(struct esc_store *store, esc_master_opener *open_master, void *context,
		       int fd, struct esc_err *err);
/* For a store that did not open: replaces the error if the cause is an unfinished restore. */
int esc_backup_explain_unfinished(struct esc_store *store, int failure, struct esc_err *err);
