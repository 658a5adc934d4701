/* All that a store holds, to a file and back, with its owners by name in between. */
#pragma once

#include "core/repo/repo.h"

/* Has a note name its users as any host would. Returns 1 if that changed it. */
typedef int esc_note_speller(struct esc_note *note, struct esc_arena *arena, struct esc_err *err);

/* Writes the store as it stands now, while others go on changing it. The source, which is one of
 * core/local, is good for nothing else afterwards. Returns 1 if it met damaged items, which are
 * damaged in a restored store too. */
int esc_backup_write(struct esc_source *source, esc_note_speller *spell, int fd,
		     struct esc_err *err);
/* Returns 1 if the start of a backup opens with this store's audit key, which no rotation changes
 * and only a restored copy shares, and 0 if not. */
int esc_backup_is_of(struct esc_source *source, int fd, struct esc_err *err);

/* Opens the master key for a store of which only the format and the wrapped key can be read. The
 * key is borrowed. */
typedef int esc_master_opener(void *context, struct esc_store *store, struct esc_master **ret,
			      struct esc_err *err);

/* Fills a store that is empty, or that a restore has left unfinished. Nothing can open it until the
 * whole file has proved good. */
int esc_backup_restore(struct esc_store *store, esc_master_opener *open_master, void *context,
		       int fd, struct esc_err *err);
/* For a store that did not open: gives the better reason if a restore has left it unfinished. */
int esc_backup_explain(struct esc_store *store, int failure, struct esc_err *err);
