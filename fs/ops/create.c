/* CREATE, and OPEN of a scratch file or for writing. */
#include <fcntl.h>

#include "fs/ops/mutation.h"

/* Opens a handle on a write buffer. It uses direct I/O, since the inode's page cache belongs to the
 * readers of the committed content. */
static int attach(struct esc_table *table, struct esc_inode *inode, esc_offset content,
		  struct esc_write_buffer *buffer, struct fuse_file_info *info) {
	struct esc_handle *handle = esc_handle_open(table, inode, content, buffer->uid);
	if (!handle)
		return -ENOMEM;
	handle->buffer = esc_offset_of(table, buffer);
	handle->appends = info->flags & O_APPEND;
	handle->writes = esc_opens_for_writing(info);
	buffer->refs++;
	buffer->handles++;
	info->fh = esc_offset_of(table, handle);
	*esc_request_resume_state() = (uint32_t)info->fh;
	info->direct_io = 1;
	return info->flags & O_TRUNC ? esc_write_buffer_resize(table, buffer, 0) : 0;
}

/* Closes the handle that this request has made, in this worker or an earlier one, if any. */
static void detach(struct esc_table *table, bool with_name) {
	ESC_LOCKED(&table->mutex);
	struct esc_handle *handle = esc_at(table, *esc_request_resume_state());
	*esc_request_resume_state() = 0;
	if (handle && with_name)
		esc_scratch_unlink(table, esc_at(table, handle->buffer));
	esc_handle_close(table, handle);
}

/* `sed -i` keeps the definition open while it writes a scratch file. That file is then based on the
 * revision being read, which may no longer be the latest. */
static struct esc_revision_id base_being_read(const struct esc_mutation *change,
					      struct esc_revision_id base) {
	const struct esc_table *table = &change->fs->table;
	const struct esc_entry *definition =
		esc_entry_find(table, change->entry, ESC_STR(ESC_DEFINITION_FILE));
	for (const struct esc_inode *inode = esc_at(table, definition ? definition->inodes : 0);
	     inode; inode = esc_at(table, inode->next))
		if (inode->handles && inode->reader == change->tree.caller->pid)
			return (struct esc_revision_id){ base.id, inode->revision };
	return base;
}

static int open_scratch(fuse_req_t req, struct esc_inode *inode, struct fuse_file_info *info) {
	struct esc_table *table = &esc_fs_of(req)->table;
	ESC_MUTATION(change);
	int rc = esc_opens_for_writing(info)
			 ? esc_mutation_begin(&change, req, esc_at(table, inode->entry), NULL)
			 : 0;
	struct esc_revision_id base = { 0 };
	if (rc == 0 && info->flags & O_TRUNC)
		rc = esc_tree_begin_write(&change.tree, &base, &change.err);
	if (rc < 0)
		return esc_mutation_result(&change, rc);
	ESC_LOCKED(&table->mutex);
	struct esc_write_buffer *buffer = esc_at(table, inode->buffer);
	if (buffer->role != ESC_SCRATCH)
		return -ESTALE;
	if (base.revision) /* truncated, so it has a new base */
		buffer->base = base_being_read(&change, base);
	return attach(table, inode, 0, buffer, info);
}

static int start_write_buffer(struct esc_mutation *change, const struct esc_resolution *resolution,
			      struct esc_inode *inode, struct fuse_file_info *info) {
	struct esc_table *table = &change->fs->table;
	ESC_LOCKED(&table->mutex);
	struct esc_write_buffer *buffer;
	int rc = esc_write_buffer_new(table, esc_at(table, change->entry->parent), change->name,
				      change->tree.role, change->tree.caller, &buffer);
	if (rc < 0)
		return rc;
	buffer->base =
		(struct esc_revision_id){ resolution->file.record->id, resolution->file.revision };
	rc = info->flags & O_TRUNC ? 0
				   : esc_write_buffer_put(table, buffer, 0, resolution->file.bytes);
	buffer->changes = 0;
	if (!inode->handles)
		esc_inode_update(inode, &resolution->state);
	if (rc == 0)
		rc = attach(table, inode, resolution->content, buffer, info);
	esc_write_buffer_release(table, buffer);
	return rc;
}

static int open_target(fuse_req_t req, struct esc_inode *inode, struct fuse_file_info *info) {
	struct esc_fs *fs = esc_fs_of(req);
	struct esc_entry *entry = esc_at(&fs->table, inode->entry);
	if (entry->role == ESC_FIXED)
		return -EROFS;
	ESC_MUTATION(change);
	ESC_RESOLUTION(resolution) = {
		.fs = fs, .blocking = ESC_BLOCKING, .entry = entry, .wants_content = true
	};
	int rc = esc_mutation_begin(&change, req, entry, NULL);
	if (rc == 0)
		rc = esc_tree_begin_write(&change.tree, &(struct esc_revision_id){ 0 },
					  &change.err);
	if (rc == 0)
		rc = esc_fs_resolve(&resolution);
	if (rc == 0 && (resolution.outcome < 0 || resolution.file.type != ESC_REGULAR))
		rc = resolution.outcome < 0 ? -EIO : -ENOENT;
	if (rc == 0 && (info->flags & O_ACCMODE) == O_RDWR) {
		struct esc_open_check check = { .caller = change.tree.caller,
						.path = change.tree.path,
						.file = &resolution.file,
						.blocking = ESC_BLOCKING };
		rc = esc_tree_open(fs->service, &check, &change.err);
	}
	return esc_mutation_result(
		&change, rc != 0 ? rc : start_write_buffer(&change, &resolution, inode, info));
}

void esc_open_write_buffer(fuse_req_t req, struct esc_inode *inode, struct fuse_file_info *info) {
	struct esc_table *table = &esc_fs_of(req)->table;
	detach(table, false);
	int rc = inode->buffer ? open_scratch(req, inode, info) : open_target(req, inode, info);
	if (rc < 0)
		esc_reply_status(req, rc);
	else if (fuse_reply_open(req, info) < 0)
		detach(table, false);
}

/* A new definition or tag gets an inode of its own too, which no LOOKUP returns. */
static int create_write_buffer(struct esc_mutation *change, struct esc_revision_id base,
			       struct fuse_entry_param *ret, struct fuse_file_info *info) {
	struct esc_table *table = &change->fs->table;
	ESC_LOCKED(&table->mutex);
	if (esc_scratch_find(table, change->entry, change->name))
		return -EEXIST;
	struct esc_write_buffer *buffer;
	int rc = esc_write_buffer_new(table, change->entry, change->name, change->tree.role,
				      change->tree.caller, &buffer);
	if (rc < 0)
		return rc;
	buffer->base = buffer->role == ESC_SCRATCH ? base_being_read(change, base) : base;
	buffer->changes = 1; /* so that closing it empty is refused */
	/* Editors compare the st_ino of their descriptor with that of the path. */
	const struct esc_entry *target = esc_entry_find(table, change->entry, change->name);
	if (target)
		buffer->state.ino = target->state.ino;
	struct esc_inode *inode = esc_write_buffer_look_up(table, buffer);
	rc = inode ? attach(table, inode, 0, buffer, info) : -ENOMEM;
	if (rc == 0) {
		ret->ino = inode->id;
		esc_inode_stat(change->fs, inode, &ret->attr);
		if (buffer->role == ESC_SCRATCH)
			esc_scratch_link(table, buffer, change->name);
		else
			esc_override_set(table, target, buffer->pid, ESC_OVERRIDE_OWNED);
	} else if (inode) {
		esc_inode_forget(table, inode, 1);
	}
	esc_write_buffer_release(table, buffer);
	return rc;
}

void esc_fuse_create(fuse_req_t req, fuse_ino_t parent, const char *name, mode_t mode,
		     struct fuse_file_info *info) {
	(void)mode;
	struct esc_fs *fs = esc_fs_of(req);
	struct esc_entry *directory = esc_fs_entry(fs, parent);
	ESC_MUTATION(change);
	struct esc_revision_id base;
	struct fuse_entry_param reply = { 0 };
	detach(&fs->table, true);
	int rc = directory->role == ESC_FIXED ? -EROFS
					      : esc_mutation_begin(&change, req, directory, name);
	if (rc == 0)
		rc = change.tree.role == ESC_FIXED
			     ? -EPERM
			     : esc_tree_begin_write(&change.tree, &base, &change.err);
	if (rc == 0)
		rc = create_write_buffer(&change, base, &reply, info);
	if (rc != 0) {
		esc_reply_status(req, esc_mutation_result(&change, rc));
	} else if (fuse_reply_create(req, &reply, info) < 0) {
		detach(&fs->table, false);
		ESC_LOCKED(&fs->table.mutex);
		esc_inode_forget(&fs->table, esc_inode_by_id(&fs->table, reply.ino), 1);
	}
}
