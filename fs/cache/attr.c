/* What stat and getfacl show of an inode, and for how long the kernel may cache that. */
#include "fs/cache/cache.h"
#include "fs/shm/write_buffer.h"

#define NO_GROUP ((gid_t)-2)

mode_t esc_type_bits(enum esc_file_type type) {
	if (type == ESC_UNDECIDED)
		return 0;
	if (type == ESC_SYMLINK)
		return S_IFLNK;
	return type == ESC_DIRECTORY ? S_IFDIR : S_IFREG;
}

static enum esc_rights rights_to_open(enum esc_file_type type) {
	return type == ESC_DIRECTORY ? ESC_MAY_OPEN : ESC_READ;
}

void esc_inode_policy(const struct esc_fs *fs, const struct esc_inode *inode,
		      struct esc_policy *ret) {
	const struct esc_entry *entry = esc_at(&fs->table, inode->entry);
	const struct esc_policy *policy = &esc_entry_policy(&fs->table, entry)->policy;
	const struct esc_write_buffer *buffer = esc_at(&fs->table, inode->buffer);
	const struct esc_mount_options *options = fs->options;
	enum esc_rights rights = rights_to_open(inode->state.type);
	bool is_fixed = entry->role == ESC_FIXED || options->is_read_only;
	if (buffer)
		*ret = (struct esc_policy){ .uid = buffer->uid, .gid = buffer->gid, .mode = 0600 };
	else if (inode->state.type == ESC_SYMLINK)
		*ret = (struct esc_policy){ .uid = policy->uid, .gid = policy->gid, .mode = 0777 };
	else if (options->has_uid)
		*ret = (struct esc_policy){ .uid = options->uid,
					    .gid = options->gid,
					    .mode = (uint16_t)(rights << 6) };
	else if (!esc_entry_owns_policy(&fs->table, entry))
		esc_policy_derive(policy, entry->takes_rwx ? 0 : rights,
				  is_fixed ? rights : rights | ESC_WRITE, ret);
	else if (!entry->parent && options->allow_other)
		/* Newer kernels never cache the root's ACL. If the root had group bits, every path
		 * walk by another user would send a GETXATTR. */
		*ret = (struct esc_policy){ .uid = policy->uid,
					    .gid = NO_GROUP,
					    .mode = policy->mode & ~S_IRWXG };
	else
		*ret = *policy;
}

/* inotify sends IN_DELETE_SELF when the kernel drops a file whose link count is 0. A bind-mounted
 * file is never dropped, so after a second it looks alive again. */
static bool looks_deleted(const struct esc_inode *inode) {
	return inode->deleted &&
	       (!inode->pinned || esc_clock_monotonic() - inode->deleted < ESC_SECOND);
}

double esc_inode_stat(const struct esc_fs *fs, struct esc_inode *inode, struct stat *ret) {
	const struct esc_entry *entry = esc_at(&fs->table, inode->entry);
	bool current = esc_inode_is_current(&fs->table, inode);
	const struct esc_state *state = current ? &entry->state : &inode->state;
	const struct esc_write_buffer *buffer = esc_at(&fs->table, inode->buffer);
	if (buffer)
		state = &buffer->state;
	struct esc_policy policy;
	esc_inode_policy(fs, inode, &policy);
	*ret = (struct stat){
		.st_ino = state->ino,
		.st_mode = esc_type_bits(state->type) | policy.mode,
		/* For a directory, 1 tells `find` that links are not counted. */
		.st_nlink = !looks_deleted(inode),
		.st_uid = policy.uid,
		.st_gid = policy.gid,
		.st_size = state->size,
		.st_blocks = (state->size + 511) / 512,
		.st_atim = esc_timespec(state->mtime),
		.st_mtim = esc_timespec(state->mtime),
		.st_ctim = esc_timespec(
			ESC_MAX(state->mtime, esc_entry_policy(&fs->table, entry)->ctime)),
	};
	if (!current || state->type == ESC_SYMLINK || esc_entry_lacks_snapshot(entry) ||
	    entry->has_outside_reader)
		return 0;
	double left = ESC_LONG_TIMEOUT;
	if (entry->renews && (state->type == ESC_REGULAR || entry->depth == ESC_ENV))
		left = (double)(entry->renews - esc_clock_monotonic()) / ESC_SECOND;
	if (left > 0)
		inode->attr_lease = entry->renews ? entry->renews : ESC_ANY_LEASE;
	return ESC_MAX(0, ESC_MIN(left, ESC_LONG_TIMEOUT));
}
