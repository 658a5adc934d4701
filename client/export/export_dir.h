/* Writes values to a directory, atomically. Each set of values goes to a new copy, which
 * replaces the last in one step: by an exchange with the directory itself, or by moving a link
 * (links.h). The path is borrowed, and one thread uses an export. */
#pragma once

#include <limits.h>

#include "client/export/copy.h"
#include "core/base/err.h"

struct esc_export_dir {
	const char *path;
	struct esc_owner owner;
	bool has_links;  /* also set if the directory has links already, or is bind-mounted */
	bool keeps_mode; /* with links: keeps an existing directory's mode and owner */

	int parent;
	char name[NAME_MAX + 1]; /* in the parent */
	int directory;           /* locked; -1 until it is ours */
};

#define ESC_EXPORT_DIR(name)                                                                       \
	ESC_AUTO(esc_export_dir_done) struct esc_export_dir name = { .parent = -1, .directory = -1 }

/* Checks that the path is on a tmpfs or ramfs, and changes nothing. Set the first four members
 * first. */
int esc_export_dir_open(struct esc_export_dir *dir, struct esc_err *err);
/* From the first success on, no other export can use the directory. */
int esc_export_dir_put(struct esc_export_dir *dir, const struct esc_value *root,
		       struct esc_err *err);
/* Removes the values in place. This is for when not even an empty copy can be made. */
void esc_export_dir_clear(struct esc_export_dir *dir);
void esc_export_dir_done(struct esc_export_dir *dir);
