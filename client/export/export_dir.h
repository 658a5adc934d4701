/* The directory of an export. Each set of values is written to a new copy, which then takes the
 * place of the last in one step: by an exchange with the directory itself, or as links.h has it. */
#pragma once

#include <limits.h>

#include "client/export/copy.h"
#include "core/base/err.h"

struct esc_export_dir {
	const char *path;
	struct esc_owner owner;
	bool has_links;  /* it is also set if the directory has them already, or is bound elsewhere
			  */
	bool keeps_mode; /* with links: and the owner, of a directory that exists */

	int parent;
	char name[NAME_MAX + 1]; /* in the parent */
	int directory;           /* locked; -1 until it is ours */
};

#define ESC_EXPORT_DIR(name)                                                                       \
	ESC_AUTO(esc_export_dir_done) struct esc_export_dir name = { .parent = -1, .directory = -1 }

/* Sees that the path is in memory, and changes nothing. Set the first four members before. */
int esc_export_dir_open(struct esc_export_dir *dir, struct esc_err *err);
/* From the first success on, no other export can use the directory. */
int esc_export_dir_put(struct esc_export_dir *dir, const struct esc_value *root,
		       struct esc_err *err);
/* For when not even an empty copy can be made: removes the values where they are. */
void esc_export_dir_clear(struct esc_export_dir *dir);
void esc_export_dir_done(struct esc_export_dir *dir);
