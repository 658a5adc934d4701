/* Asks the service what is at a path, and brings the path's entry up to date. */
#pragma once

#include "fs/state.h"

struct esc_resolution {
	/* What to look at: an entry or, if that is NULL, a name in a parent. */
	struct esc_fs *fs;
	enum esc_blocking blocking;
	struct esc_entry *entry, *parent;
	struct esc_str name;
	bool wants_content;                     /* a file's bytes, or a directory's listing */
	struct esc_lease_request lease_request; /* zeroed, no provider is called */

	/* What was there at one moment during the call. If the service failed, `outcome` says how,
	 * and `state` is the last that is known. `entry` stays NULL if nothing ever was there. */
	struct esc_file file;
	int outcome;
	struct esc_state state;
	esc_offset content;
	struct esc_entry *found; /* the entry, if no inode keeps it from being shed */
	uint64_t store_changes,
		version_ticks; /* the table's counts, from before the service was asked */
};

#define ESC_RESOLUTION(name) ESC_AUTO(esc_resolution_done) struct esc_resolution name

/* Call both without the table's lock. It fails only with -ENOMEM, or with what
 * esc_request_must_wait() accepts. */
int esc_fs_resolve(struct esc_resolution *resolution);
void esc_resolution_done(struct esc_resolution *resolution);
struct esc_str esc_resolution_path(const struct esc_resolution *resolution,
				   struct esc_arena *arena);
