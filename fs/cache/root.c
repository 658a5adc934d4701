#include "fs/cache/root.h"

#include <sys/stat.h>
#include <unistd.h>

#include "fs/cache/attr.h"
#include "fs/cache/resolve.h"

static int find(struct esc_fs *fs, struct esc_entry *parent, struct esc_str name,
		struct esc_entry **ret, struct esc_err *err) {
	const char *root = fs->options->root;
	ESC_RESOLUTION(resolution) = { .fs = fs,
				       .blocking = ESC_BLOCKING,
				       .parent = parent,
				       .name = name,
				       .lease_request = { .caller = &fs->mounter,
							  .since = esc_clock_steady(),
							  .is_shared = true } };
	int rc;
	while ((rc = esc_fs_resolve(&resolution)) == ESC_PENDING)
		usleep(10 * 1000);
	if (rc < 0 || (resolution.outcome < 0 && !parent))
		return esc_fail(err, -EIO, "cannot read the store");
	if (resolution.outcome < 0)
		return esc_fail(err, -EIO, "cannot mount root=%s: its environment cannot be opened",
				ESC_QUOTE_TEXT(root));
	if (!resolution.entry)
		return esc_fail(err, -ENOENT, "cannot mount root=%s: there is no %s",
				ESC_QUOTE_TEXT(root), ESC_QUOTE(name));
	*ret = resolution.entry;
	return 0;
}

int make_root(struct esc_fs *fs, struct esc_err *err) {
	const struct esc_mount_options *options = fs->options;
	struct esc_entry *entry = NULL;
	int rc = find(fs, NULL, ESC_STR(""), &entry, err);
	for (struct esc_str rest = esc_str_of(options->root), name; rc == 0 && rest.len;) {
		esc_str_cut(rest, '/', &name, &rest);
		rc = find(fs, entry, name, &entry, err);
	}
	if (rc != 0)
		return rc;
	struct stat status;
	if (stat(options->directory, &status) == 0 &&
	    (status.st_mode & S_IFMT) != esc_type_bits(entry->state.type))
		return esc_fail(err, -ENOTDIR,
				"cannot mount root=%s: it needs a %s as its mount point",
				ESC_QUOTE_TEXT(options->root),
				entry->state.type == ESC_DIRECTORY ? "directory" : "regular file");
	ESC_LOCKED(&fs->table.mutex);
	struct esc_inode *inode = esc_inode_look_up(&fs->table, entry, &entry->state);
	if (!inode)
		return esc_fail_memory(err);
	inode->id = FUSE_ROOT_ID;
	fs->table.super->root = esc_offset_of(&fs->table, inode);
	return 0;
}
