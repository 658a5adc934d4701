/* mkdir, rmdir, unlink and rename. */
#include <stdio.h>

#include "fs/ops/mutation.h"

/* The kernel checked that the name was free, or there, before it sent the request. So this error in
 * a replay means that the last worker had already made the change. */
static int ignore_on_replay(int rc, int expected) {
	return rc == expected && esc_request_is_replay() ? 0 : rc;
}

void esc_fuse_mkdir(fuse_req_t req, fuse_ino_t parent, const char *name, mode_t mode) {
	(void)mode;
	ESC_MUTATION(change);
	int rc = esc_mutation_begin(&change, req, esc_fs_entry(esc_fs_of(req), parent), name);
	if (rc == 0)
		rc = ignore_on_replay(esc_tree_make_directory(&change.tree, &change.err), -EEXIST);
	if (rc < 0)
		esc_reply_status(req, esc_mutation_result(&change, rc));
	else
		esc_fuse_lookup(req, parent, name);
}

/* After rmdir the kernel marks the inode dead, so the name needs a new inode if it comes back. */
static void mark_removed(const struct esc_mutation *change) {
	struct esc_table *table = &change->fs->table;
	ESC_LOCKED(&table->mutex);
	const struct esc_entry *entry = esc_entry_find(table, change->entry, change->name);
	struct esc_inode *inode = esc_inode_of_directory(table, entry);
	if (inode)
		inode->pinned = true;
}

void esc_fuse_rmdir(fuse_req_t req, fuse_ino_t parent, const char *name) {
	ESC_MUTATION(change);
	int rc = esc_mutation_begin(&change, req, esc_fs_entry(esc_fs_of(req), parent), name);
	if (rc == 0)
		rc = ignore_on_replay(esc_tree_remove_directory(&change.tree, &change.err),
				      -ENOENT);
	if (rc == 0)
		mark_removed(&change);
	esc_reply_status(req, esc_mutation_result(&change, rc));
}

/* Hold the lock. A scratch file may be removed by its creator, or by the admin to clear up. */
static int remove_scratch(const struct esc_mutation *change) {
	struct esc_table *table = &change->fs->table;
	struct esc_write_buffer *buffer = esc_scratch_find(table, change->entry, change->name);
	if (!buffer)
		return -ENOENT;
	if (buffer->uid != change->tree.caller->uid &&
	    !esc_policy_is_admin(&esc_entry_policy(table, change->entry)->policy,
				 change->tree.caller))
		return -EPERM;
	esc_scratch_unlink(table, buffer);
	return 0;
}

/* Hold the lock. */
static void set_override(const struct esc_mutation *change, enum esc_override_kind kind) {
	struct esc_table *table = &change->fs->table;
	esc_override_set(table, esc_entry_find(table, change->entry, change->name),
			 change->tree.caller->pid, kind);
}

/* Only hides a definition, or a tag that is being replaced, from the caller. Other readers must see
 * no gap, and the write that follows may be refused. */
static int remove_name(struct esc_mutation *change, bool is_replacing) {
	if (change->tree.role == ESC_TAG && !is_replacing)
		return esc_tree_remove_tag(&change->tree, &change->err);
	ESC_LOCKED(&change->fs->table.mutex);
	if (change->tree.role == ESC_SCRATCH)
		return remove_scratch(change);
	if (change->tree.role != ESC_DEFINITION && change->tree.role != ESC_TAG)
		return -EPERM;
	set_override(change, ESC_OVERRIDE_ABSENT);
	return 0;
}

void esc_fuse_unlink(fuse_req_t req, fuse_ino_t parent, const char *name) {
	struct esc_entry *directory = esc_fs_entry(esc_fs_of(req), parent);
	ESC_MUTATION(change);
	int rc = directory->role == ESC_FIXED ? -EROFS
					      : esc_mutation_begin(&change, req, directory, name);
	if (rc == 0) {
		bool is_replacing = change.tree.role == ESC_TAG && esc_is_replacing_tag(&change);
		rc = ignore_on_replay(remove_name(&change, is_replacing), -ENOENT);
	}
	esc_reply_status(req, esc_mutation_result(&change, rc));
}

/* What is being renamed. */
struct moved {
	struct esc_str bytes;
	struct esc_revision_id base;
	bool incomplete;
	uint64_t changes;
};

/* Only the creator may rename a scratch file. Anyone else could save text that they may not
 * read. */
static int find_own_scratch(const struct esc_mutation *from, struct esc_write_buffer **ret) {
	*ret = esc_scratch_find(&from->fs->table, from->entry, from->name);
	if (!*ret)
		return -ENOENT;
	return (*ret)->uid == from->tree.caller->uid ? 0 : -EPERM;
}

static int read_scratch(struct esc_mutation *from, struct moved *ret) {
	struct esc_table *table = &from->fs->table;
	ESC_LOCKED(&table->mutex);
	struct esc_write_buffer *buffer;
	int rc = find_own_scratch(from, &buffer);
	if (rc == 0)
		*ret = (struct moved){ .bytes = esc_arena_copy(
					       &from->identity.arena,
					       esc_write_buffer_bytes(table, buffer)),
				       .base = buffer->base,
				       .incomplete = buffer->incomplete,
				       .changes = buffer->changes };
	return rc;
}

/* Audited as an open, since the caller can read the bytes at the rename's target. */
static int read_stored(struct esc_mutation *from, struct moved *ret) {
	ESC_FILE(file);
	int rc = esc_tree_find(
		from->fs->service,
		&(struct esc_search){ .path = from->tree.path, .blocking = ESC_BLOCKING }, &file,
		&from->err);
	if (rc != 0 || file.type != ESC_REGULAR)
		return rc < 0 ? rc : -ENOENT;
	*ret = (struct moved){ .bytes = esc_arena_copy(&from->identity.arena, file.bytes),
			       .base = { file.record->id, file.revision } };
	struct esc_open_check check = { .caller = from->tree.caller,
					.path = from->tree.path,
					.file = &file,
					.blocking = ESC_BLOCKING };
	return esc_tree_open(from->fs->service, &check, &from->err);
}

/* Hold the lock. */
static int take_scratch_name(const struct esc_mutation *to, struct esc_write_buffer *buffer) {
	int rc = remove_scratch(to);
	if (rc < 0 && rc != -ENOENT)
		return rc;
	esc_scratch_link(&to->fs->table, buffer, to->name);
	return 0;
}

static int rename_scratch(const struct esc_mutation *from, const struct esc_mutation *to) {
	ESC_LOCKED(&from->fs->table.mutex);
	struct esc_write_buffer *buffer;
	int rc = find_own_scratch(from, &buffer);
	return rc < 0 ? rc : take_scratch_name(to, buffer);
}

static int copy_to_scratch(const struct esc_mutation *to, const struct moved *moved) {
	struct esc_table *table = &to->fs->table;
	ESC_LOCKED(&table->mutex);
	struct esc_write_buffer *buffer;
	int rc = esc_write_buffer_new(table, to->entry, to->name, ESC_SCRATCH, to->tree.caller,
				      &buffer);
	if (rc < 0)
		return rc;
	buffer->base = moved->base;
	rc = esc_write_buffer_put(table, buffer, 0, moved->bytes);
	if (rc == 0)
		rc = take_scratch_name(to, buffer);
	esc_write_buffer_release(table, buffer);
	return rc;
}

static int commit(const struct esc_mutation *to, struct moved *moved) {
	if (moved->incomplete) {
		esc_tree_report_abandoned(&to->tree,
					  "part of the file that was moved there had been "
					  "lost, to a writer that failed or to a limit");
		return -EBADMSG;
	}
	int rc = esc_tree_write(&to->tree, moved->bytes, &moved->base, false,
				&(struct esc_err){ 0 });
	ESC_LOCKED(&to->fs->table.mutex);
	set_override(to, ESC_OVERRIDE_OWNED);
	return rc;
}

/* Later writes through descriptors that are still open go to the rename's target. */
static int finish_scratch(const struct esc_mutation *from, const struct esc_mutation *to,
			  const struct moved *moved) {
	struct esc_table *table = &from->fs->table;
	ESC_LOCKED(&table->mutex);
	struct esc_write_buffer *buffer = esc_scratch_find(table, from->entry, from->name);
	if (!buffer)
		return 0;
	bool is_open = buffer->handles > 0;
	esc_scratch_unlink(table, buffer);
	if (is_open) {
		esc_write_buffer_set_target(table, buffer, to->entry, to->name, to->tree.role);
		buffer->base = moved->base;
		buffer->committed = moved->changes;
	}
	return 0;
}

static int move(struct esc_mutation *from, struct esc_mutation *to) {
	enum esc_role source = from->tree.role, target = to->tree.role;
	bool is_backup = source == ESC_DEFINITION && target == ESC_SCRATCH;
	if (source == ESC_FIXED || target == ESC_FIXED ||
	    !(source == ESC_SCRATCH || source == target || is_backup))
		return -EPERM;
	/* After EXDEV, `mv` would copy a tag and then remove it. */
	if (from->entry->policy_owner != to->entry->policy_owner)
		return source == ESC_TAG ? -EPERM : -EXDEV;
	int rc = esc_tree_begin_write(&to->tree, &(struct esc_revision_id){ 0 }, &from->err);
	if (rc < 0)
		return rc;
	if (source == ESC_SCRATCH && target == ESC_SCRATCH)
		return ignore_on_replay(rename_scratch(from, to), -ENOENT);

	struct moved moved = { 0 };
	rc = source == ESC_SCRATCH ? read_scratch(from, &moved) : read_stored(from, &moved);
	if (rc == -ENOENT)
		return ignore_on_replay(rc, -ENOENT);
	if (rc == 0 && from->identity.arena.exhausted)
		rc = -ENOMEM;
	if (rc == 0)
		rc = is_backup ? copy_to_scratch(to, &moved) : commit(to, &moved);
	if (rc < 0)
		return rc;
	return source == ESC_SCRATCH ? finish_scratch(from, to, &moved) : remove_name(from, false);
}

void esc_fuse_rename(fuse_req_t req, fuse_ino_t parent, const char *name, fuse_ino_t new_parent,
		     const char *new_name, unsigned flags) {
	struct esc_fs *fs = esc_fs_of(req);
	ESC_MUTATION(from);
	ESC_MUTATION(to);
	/* The kernel has already enforced RENAME_NOREPLACE. */
	int rc = flags & ~RENAME_NOREPLACE
			 ? -EINVAL
			 : esc_mutation_begin(&from, req, esc_fs_entry(fs, parent), name);
	if (rc == 0)
		rc = esc_mutation_begin(&to, req, esc_fs_entry(fs, new_parent), new_name);
	esc_reply_status(req, esc_mutation_result(&from, rc < 0 ? rc : move(&from, &to)));
}
