/* LOOKUP, FORGET, GETATTR and READLINK. */
#include <unistd.h>

#include "fs/cache/inotify.h"
#include "fs/ops/mutation.h"
#include "fs/shm/retry.h"

enum {
	YIELD_MS = 500
};

/* The LOOKUP between an ESTALE and the kernel's retry is part of that open, so it fetches the
 * bytes. */
static void join_retry(struct esc_resolution *resolution, pid_t tid) {
	struct esc_table *table = &resolution->fs->table;
	ESC_LOCKED(&table->mutex);
	const struct esc_retry *retry =
		table->super->retries ? esc_retry_find(table, tid,
						       esc_entry_find(table, resolution->parent,
								      resolution->name))
				      : NULL;
	resolution->wants_content = retry;
	if (retry)
		resolution->lease_request.since =
			ESC_MIN(resolution->lease_request.since, retry->since);
}

/* The retried OPEN gets these bytes even if the file changes again: they were current during the
 * call. */
static void prepare_retry(const struct esc_resolution *resolution, pid_t tid,
			  struct esc_inode *inode) {
	struct esc_table *table = &resolution->fs->table;
	struct esc_retry *retry = esc_retry_find(table, tid, resolution->entry);
	if (!retry)
		return;
	if (!inode || inode->state.type != ESC_REGULAR) {
		esc_retry_remove(table, retry);
		return;
	}
	esc_retry_set_inode(table, retry, inode);
	if (resolution->content) {
		esc_retry_set_handle(table, retry,
				     esc_handle_open(table, inode, resolution->content,
						     resolution->lease_request.caller
							     ? resolution->lease_request.caller->uid
							     : 0));
		inode->revision = resolution->file.revision;
	}
}

/* If the service fails, a known name is still answered from the table. The kernel would detach the
 * mounts beneath a directory whose LOOKUP fails, and a file's OPEN will fail by itself. */
static int fill_reply(const struct esc_resolution *resolution, pid_t tid,
		      struct fuse_entry_param *ret) {
	struct esc_fs *fs = resolution->fs;
	bool exists = resolution->state.type != ESC_NO_FILE;
	ESC_LOCKED(&fs->table.mutex);
	struct esc_inode *inode =
		exists ? esc_inode_look_up(&fs->table, resolution->entry, &resolution->state)
		       : NULL;
	if (resolution->wants_content)
		prepare_retry(resolution, tid, inode);
	if (!exists)
		return resolution->outcome < 0 ? esc_errno_for_reader(resolution->outcome)
					       : -ENOENT;
	if (!inode)
		return -ENOMEM;
	/* The kernel changes an inode's size and pages as it is written, so each lookup of a
	 * writable file gets an inode of its own. */
	if (resolution->entry->role == ESC_DEFINITION || resolution->entry->role == ESC_TAG) {
		inode->pinned = true;
		inode->named = false;
	}
	/* The store changed meanwhile, and its invalidation may have run before this inode
	 * existed. */
	if (resolution->store_changes != fs->table.super->store_changes)
		esc_invalidate_soon(fs, resolution->entry, ESC_DIRTY);
	resolution->entry->has_outside_reader |= !tid && inode->state.type == ESC_REGULAR;
	ret->ino = inode->id;
	ret->entry_timeout = ret->attr_timeout = esc_inode_stat(fs, inode, &ret->attr);
	if (inode->state.type == ESC_DIRECTORY ||
	    (resolution->entry->renews && !resolution->file.is_polled))
		ret->entry_timeout = ESC_LONG_TIMEOUT;
	return 0;
}

/* No OPEN follows a failed LOOKUP, so the attempt is audited here. */
static int audit_failure(fuse_req_t req, const struct esc_resolution *resolution) {
	ESC_IDENTITY(identity, &resolution->fs->callers, req);
	struct esc_open_check check = {
		.caller = &identity.caller,
		.kernel_checked = true,
		.path = esc_resolution_path(resolution, &identity.arena),
		.file = &resolution->file,
		.outcome = resolution->outcome,
		.blocking = resolution->blocking,
		.effective_caller = esc_fs_effective_caller(resolution->fs),
	};
	return esc_tree_open(resolution->fs->service, &check, &(struct esc_err){ 0 }) ==
			       ESC_WOULD_BLOCK
		       ? ESC_WOULD_BLOCK
		       : -EIO;
}

static enum esc_override_kind override_for(fuse_req_t req, const struct esc_entry *entry) {
	struct esc_fs *fs = esc_fs_of(req);
	if (!entry || (entry->role != ESC_DEFINITION && entry->role != ESC_TAG))
		return ESC_OVERRIDE_NONE;
	ESC_IDENTITY(identity, &fs->callers, req);
	ESC_LOCKED(&fs->table.mutex);
	return esc_override_get(&fs->table, entry, identity.caller.pid);
}

static int find_stored(fuse_req_t req, struct esc_entry *parent, struct esc_str name,
		       struct fuse_entry_param *ret) {
	struct esc_fs *fs = esc_fs_of(req);
	pid_t tid = fuse_req_ctx(req)->pid;
	/* Only an executor calls providers, so only there is it worth reading /proc. */
	ESC_AUTO(esc_identity_done) struct esc_identity identity;
	esc_identify(esc_request_blocking() == ESC_BLOCKING ? &fs->callers : NULL, req, &identity);
	ESC_RESOLUTION(resolution) = { .fs = fs,
				       .blocking = esc_request_blocking(),
				       .parent = parent,
				       .name = name,
				       .lease_request = esc_request_for_leases(&identity.caller) };
	if (esc_inotify_is_own(req))
		resolution.lease_request.caller = NULL;
	join_retry(&resolution, tid);
	int rc = esc_fs_resolve(&resolution);
	if (rc < 0)
		return rc;
	enum esc_override_kind kind = override_for(req, resolution.entry);
	rc = kind == ESC_OVERRIDE_ABSENT ? -ENOENT : fill_reply(&resolution, tid, ret);
	if (kind == ESC_OVERRIDE_OWNED && fuse_req_ctx(req)->uid != 0)
		ret->attr.st_uid = fuse_req_ctx(req)->uid;
	return rc == -EIO && resolution.file.record && resolution.lease_request.caller
		       ? audit_failure(req, &resolution)
		       : rc;
}

static int find_scratch(fuse_req_t req, struct esc_entry *parent, struct esc_str name,
			struct fuse_entry_param *ret) {
	struct esc_fs *fs = esc_fs_of(req);
	ESC_LOCKED(&fs->table.mutex);
	struct esc_write_buffer *buffer = esc_scratch_find(&fs->table, parent, name);
	struct esc_inode *inode = buffer ? esc_write_buffer_look_up(&fs->table, buffer) : NULL;
	if (!inode)
		return buffer ? -ENOMEM : -ENOENT;
	ret->ino = inode->id;
	esc_inode_stat(fs, inode, &ret->attr);
	return 0;
}

static void request_snapshot(struct esc_fs *fs, struct esc_entry *directory) {
	ESC_LOCKED(&fs->table.mutex);
	if (esc_entry_lacks_snapshot(directory))
		esc_inotify_request_snapshot(fs, directory);
}

void esc_fuse_lookup(fuse_req_t req, fuse_ino_t parent, const char *name) {
	struct esc_fs *fs = esc_fs_of(req);
	struct esc_entry *directory = esc_fs_entry(fs, parent);
	struct esc_str text = esc_str_of(name);
	bool is_scratch = esc_tree_role_in(directory->role, text) == ESC_SCRATCH;
	struct fuse_entry_param reply = { 0 };
	request_snapshot(fs, directory);
	int rc = text.len > ESC_FILENAME_BYTES_MAX
			 ? -ENAMETOOLONG
			 : (is_scratch ? find_scratch : find_stored)(req, directory, text, &reply);
	if (rc < 0) {
		esc_reply_status(req, rc);
	} else if (fuse_reply_entry(req, &reply) < 0) { /* interrupted, so no FORGET will come */
		ESC_LOCKED(&fs->table.mutex);
		esc_inode_forget(&fs->table, esc_inode_by_id(&fs->table, reply.ino), 1);
	}
}

void esc_fuse_forget(fuse_req_t req, fuse_ino_t id, uint64_t lookups) {
	struct esc_table *table = &esc_fs_of(req)->table;
	fuse_reply_none(req);
	ESC_LOCKED(&table->mutex);
	esc_inode_forget(table, esc_inode_by_id(table, id), lookups);
}

static double describe(const struct esc_resolution *resolution, fuse_ino_t id, struct stat *ret) {
	struct esc_table *table = &resolution->fs->table;
	ESC_LOCKED(&table->mutex);
	struct esc_inode *inode = esc_inode_by_id(table, id);
	/* A bind-mounted file never gets a new inode. Update this one, so that `stat` is right
	 * before the next open. */
	if (!inode->handles && esc_inode_is_behind(inode, &resolution->state)) {
		inode->pinned = true;
		esc_inode_update(inode, &resolution->state);
	}
	return esc_inode_stat(resolution->fs, inode, ret);
}

/* A restarted LOOKUP could take the directory's lock again before the thread that reserved it does.
 * But its inode was invalidated, so the kernel first sends this GETATTR, and holds no lock for
 * that. Delaying the reply lets the other thread go first. */
static int yield_dir_lock(struct esc_fs *fs, fuse_ino_t id) {
	struct esc_queue *queue = esc_requests_queue(fs->requests);
	for (int waited = 0; waited < YIELD_MS && esc_queue_is_contended(queue, id); waited++) {
		if (esc_request_blocking() == ESC_NONBLOCKING)
			return ESC_WOULD_BLOCK;
		usleep(1000);
	}
	return 0;
}

void esc_fuse_getattr(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info) {
	struct esc_fs *fs = esc_fs_of(req);
	ESC_RESOLUTION(resolution) = { .fs = fs,
				       .blocking = esc_request_blocking(),
				       .entry = esc_fs_entry(fs, id) };
	int rc = yield_dir_lock(fs, id);
	if (rc == 0)
		rc = esc_inotify_prepare(req, resolution.entry);
	if (rc == 0)
		rc = esc_fs_resolve(&resolution);
	struct stat status;
	double timeout = rc == 0 ? describe(&resolution, id, &status) : 0;
	/* The kernel passes a handle when it is about to read the page cache up to this size. */
	if (rc == 0 && info)
		rc = esc_check_handle_size(fs, info);
	if (rc != 0)
		esc_reply_status(req, rc);
	else
		fuse_reply_attr(req, &status, timeout);
}

void esc_reply_attributes(fuse_req_t req, fuse_ino_t id) {
	struct esc_fs *fs = esc_fs_of(req);
	struct stat status;
	double timeout = describe(&(struct esc_resolution){ .fs = fs }, id, &status);
	fuse_reply_attr(req, &status, timeout);
}

void esc_fuse_readlink(fuse_req_t req, fuse_ino_t id) {
	struct esc_fs *fs = esc_fs_of(req);
	ESC_RESOLUTION(resolution) = { .fs = fs,
				       .blocking = esc_request_blocking(),
				       .entry = esc_fs_entry(fs, id) };
	int rc = esc_fs_resolve(&resolution);
	if (rc == 0)
		rc = esc_errno_for_reader(resolution.outcome);
	if (rc == 0 && resolution.file.type == ESC_SYMLINK)
		fuse_reply_buf(req, resolution.file.bytes.ptr, resolution.file.bytes.len);
	else
		esc_reply_status(req, rc < 0 ? rc : -ENOENT);
}
