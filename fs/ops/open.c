/* OPEN for reading, and OPENDIR. Every open checks freshness and access here, and a file's is
 * audited. */
#include "fs/cache/inotify.h"
#include "fs/ops/mutation.h"
#include "fs/shm/retry.h"

/* How long an inode's other readers are given to finish before its content is replaced. */
#define PINNED_TIMEOUT (200 * ESC_MILLISECOND)
/* How long the main thread is given to invalidate the name of a file that has changed. */
#define INVALIDATE_TIMEOUT (100 * ESC_MILLISECOND)
/* After this long, no OPEN that the kernel allowed under an earlier policy is still on its way. */
#define POLICY_SETTLING ESC_SECOND

enum {
	PRELOAD_BYTES_MAX = 64 * 1024,
	/* The resume state is 0, the offset of the new handle, or this, which is no block's
	 * offset. */
	SENT_ESTALE = 1,
};

struct open {
	struct esc_fs *fs;
	struct esc_resolution *resolution;
	struct esc_inode *inode;
	struct esc_identity *identity;
	struct esc_open_check check;
	struct esc_handle *handle;
};

/* Whether the kernel's own permission check for this open used the present policy. */
static bool kernel_has_policy(const struct open *open) {
	struct esc_table *table = &open->fs->table;
	ESC_LOCKED(&table->mutex);
	const struct esc_entry *entry = open->resolution->entry;
	int64_t changed = ESC_MAX(esc_entry_policy(table, entry)->changed, entry->rights_changed);
	return open->inode->generation == esc_entry_generation(table, entry) &&
	       entry->takes_rwx == open->resolution->file.takes_rwx &&
	       (!changed || esc_clock_monotonic() - changed > POLICY_SETTLING);
}

/* Resolves the path, and reads the caller's groups if the policy needs them. */
static int begin(struct open *open, enum esc_file_type type) {
	struct esc_resolution *resolution = open->resolution;
	int rc = esc_fs_resolve(resolution);
	if (rc < 0)
		return rc;
	if (resolution->outcome < 0 && !resolution->file.record)
		return -EIO;
	if (resolution->outcome == 0 && resolution->file.type != type)
		return resolution->file.type == ESC_NO_FILE ? -ENOENT : -ESTALE;
	open->check = (struct esc_open_check){
		.caller = &open->identity->caller,
		.kernel_checked = kernel_has_policy(open),
		.path = esc_entry_path(resolution->entry),
		.file = &resolution->file,
		.outcome = resolution->outcome,
		.blocking = resolution->blocking,
		.effective_caller = esc_fs_effective_caller(open->fs),
	};
	if (esc_tree_needs_groups(&open->check))
		esc_identity_read_groups(open->identity);
	return 0;
}

/* Gives the inode the new content, for a caller who can reach no other inode: through a bind mount
 * of the file, or /proc/PID/fd. Handles that outlast the wait keep their bytes: see read.c. */
static int replace_in_place(struct open *open) {
	struct esc_table *table = &open->fs->table;
	struct esc_inode *inode = open->inode;
	const struct esc_resolution *resolution = open->resolution;
	int64_t deadline = esc_clock_monotonic() + PINNED_TIMEOUT;
	inode->pinned = true;
	while (inode->handles && esc_inode_is_behind(inode, &resolution->state))
		if (!esc_wait_until(&table->released, &table->mutex, deadline))
			break;
	if (!esc_inode_is_behind(inode, &resolution->state))
		return 0;
	/* A stopping worker reads no RELEASE, so the wait was in vain. The next worker will
	 * wait. */
	if (inode->handles && esc_requests_are_stopping(open->fs->requests))
		return ESC_PENDING;
	if (inode->handles)
		esc_blob_assign(table, &inode->content, resolution->content);
	esc_inode_update(inode, &resolution->state);
	return 0;
}

/* ESTALE makes the kernel look the name up again and retry. First wait for the main thread's
 * notify_delete: if the LOOKUP replaced the name before that, a watch on the file would get no
 * event. */
static int send_estale(struct open *open) {
	struct esc_table *table = &open->fs->table;
	const struct esc_resolution *resolution = open->resolution;
	if (open->inode->named) {
		if (resolution->blocking == ESC_NONBLOCKING)
			return ESC_WOULD_BLOCK;
		esc_invalidate_soon(open->fs, resolution->entry, ESC_DIRTY);
		int64_t deadline = esc_clock_monotonic() + INVALIDATE_TIMEOUT;
		while (open->inode->named &&
		       esc_wait_until(&table->released, &table->mutex, deadline))
			continue;
	}
	*esc_request_resume_state() = SENT_ESTALE;
	pid_t tid = open->identity->tid;
	esc_retry_remove(table, esc_retry_find(table, tid, resolution->entry));
	return esc_retry_add(table, tid, open->inode, resolution->lease_request.since) ? -ESTALE
										       : -ENOMEM;
}

/* True if this inode was rewritten in place. The kernel may still cache its old size, so a caller
 * who opens by name is sent to a new inode. */
static bool was_changed_in_place(const struct open *open) {
	return open->inode->pinned && open->resolution->entry->role == ESC_FIXED;
}

/* Returns 0 once the inode holds bytes that were current during the caller's open(). */
static int make_current(struct open *open) {
	struct esc_table *table = &open->fs->table;
	const struct esc_resolution *resolution = open->resolution;
	bool is_behind = esc_inode_is_behind(open->inode, &resolution->state);
	if (!is_behind && !was_changed_in_place(open))
		return 0;
	/* Callers outside the pid namespace all have tid 0. Their retries cannot be recognised, so
	 * they never get ESTALE. */
	pid_t tid = open->identity->tid;
	const struct esc_retry *retry = esc_retry_find(table, tid, resolution->entry);
	bool is_second_try = retry && *esc_request_resume_state() != SENT_ESTALE &&
			     (is_behind ? esc_retry_expects(table, retry, open->inode)
					: retry->inode == open->inode->id);
	if (tid && !is_second_try)
		return send_estale(open);
	if (!is_behind)
		return 0;
	const struct esc_handle *held = retry ? esc_at(table, retry->handle) : NULL;
	if (held && held->inode == esc_offset_of(table, open->inode))
		return 0;
	if (resolution->blocking == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;
	return replace_in_place(open);
}

enum {
	LOOK_AGAIN = 1
};

static int take_handle(struct open *open) {
	struct esc_table *table = &open->fs->table;
	struct esc_resolution *resolution = open->resolution;
	struct esc_inode *inode = open->inode;
	ESC_LOCKED(&table->mutex);
	if (open->handle) { /* a replay: the last worker made it */
		resolution->file.revision = inode->revision;
		return 0;
	}
	resolution->entry->has_outside_reader |= !open->identity->tid;
	int rc = make_current(open);
	if (rc < 0)
		return rc;
	/* A GETATTR also moves an inode to the new content. Its reply, which has the new size, may
	 * reach the kernel after this one, or be dropped in favour of an earlier reply. */
	if (inode->size_is_stale && inode->pinned) {
		fuse_lowlevel_notify_inval_inode(open->fs->session, inode->id, -1, 0);
		inode->size_is_stale = false;
		inode->attr_lease = 0;
	}
	if (inode->state.mtime == resolution->state.mtime)
		inode->revision = resolution->file.revision;
	else if (!inode->handles)
		return LOOK_AGAIN; /* the inode has moved on, and no handle holds its bytes */
	resolution->file.revision = inode->revision;
	inode->reader = open->identity->caller.pid;
	open->handle =
		esc_handle_open(table, inode, resolution->content, open->identity->caller.uid);
	*esc_request_resume_state() = esc_offset_of(table, open->handle);
	return open->handle ? 0 : -ENOMEM;
}

static int admit(struct open *open) {
	struct esc_err err;
	esc_err_clear(&err);
	return esc_errno_for_reader(esc_tree_open(open->fs->service, &open->check, &err));
}

static int open_file(struct open *open) {
	int rc = LOOK_AGAIN;
	while (rc == LOOK_AGAIN) {
		esc_resolution_done(open->resolution);
		rc = begin(open, ESC_REGULAR);
		if (rc == 0 && open->check.outcome == 0 && esc_tree_permit(&open->check) == 0)
			rc = take_handle(open);
	}
	return rc < 0 ? rc : admit(open);
}

/* Fills the page cache, which saves the first reader a READ and the next a GETATTR. The table's
 * lock keeps other opens of the inode from being answered meanwhile: their READ could lock the page
 * that notify_store waits for. */
static void preload(struct open *open) {
	struct esc_str bytes = esc_blob_bytes(&open->fs->table, open->inode->content);
	if (!bytes.len || bytes.len > PRELOAD_BYTES_MAX)
		return;
	struct fuse_bufvec vector = FUSE_BUFVEC_INIT(bytes.len);
	vector.buf[0].mem = (void *)bytes.ptr;
	fuse_lowlevel_notify_store(open->fs->session, open->inode->id, 0, &vector, 0);
}

static void finish_open(struct open *open, int rc, struct fuse_file_info *info) {
	struct esc_table *table = &open->fs->table;
	struct esc_inode *inode = open->inode;
	ESC_LOCKED(&table->mutex);
	if (rc == -ESTALE || esc_request_must_wait(rc))
		return;
	esc_retry_remove(table,
			 esc_retry_find(table, open->identity->tid, open->resolution->entry));
	if (rc == 0)
		esc_fs_count(open->fs, ESC_COUNT_OPENS);
	else
		esc_fs_count(open->fs, rc == -EACCES ? ESC_COUNT_DENIED : ESC_COUNT_FAILED);
	if (rc < 0)
		return;
	info->direct_io = open->handle && open->handle->bypasses_cache;
	if (!inode->opened && !inode->pinned)
		preload(open);
	inode->opened = true;
	info->keep_cache = !inode->pinned;
#ifdef HAVE_FUSE_NOFLUSH
	info->noflush = 1;
#endif
}

static void reply(fuse_req_t req, struct open *open, int rc, struct fuse_file_info *info) {
	struct esc_table *table = &open->fs->table;
	info->fh = esc_offset_of(table, open->handle);
	if (rc == 0 && fuse_reply_open(req, info) == 0)
		return;
	if (open->handle) {
		ESC_LOCKED(&table->mutex);
		*esc_request_resume_state() = 0;
		esc_handle_close(table, open->handle);
	}
	if (rc < 0)
		esc_reply_status(req, rc);
}

/* Hold the lock. */
static int list_scratch_too(struct esc_table *table, struct esc_resolution *resolution) {
	ESC_BUF(listing);
	esc_buf_add(&listing, esc_blob_bytes(table, resolution->content));
	for (const struct esc_write_buffer *buffer = esc_at(table, resolution->entry->scratch);
	     buffer; buffer = esc_at(table, buffer->next))
		esc_listing_add(&listing, ESC_REGULAR, "", esc_str_of(buffer->name));
	esc_offset blob = listing.failed ? 0 : esc_blob_copy(table, esc_buf_str(&listing));
	if (!blob)
		return -ENOMEM;
	esc_blob_assign(table, &resolution->content, 0);
	resolution->content = blob;
	return 0;
}

static int open_directory(struct open *open) {
	int rc = begin(open, ESC_DIRECTORY);
	if (rc == 0)
		rc = esc_tree_permit(&open->check);
	if (rc == 0)
		rc = esc_errno_for_reader(open->check.outcome);
	if (rc < 0)
		return rc;
	ESC_LOCKED(&open->fs->table.mutex);
	esc_inotify_request_snapshot(open->fs, open->resolution->entry);
	if (open->handle)
		return 0;
	if (open->resolution->entry->scratch &&
	    list_scratch_too(&open->fs->table, open->resolution) < 0)
		return -ENOMEM;
	open->handle = esc_handle_open(&open->fs->table, open->inode, open->resolution->content,
				       open->identity->caller.uid);
	*esc_request_resume_state() = esc_offset_of(&open->fs->table, open->handle);
	return open->handle ? 0 : -ENOMEM;
}

static struct esc_lease_request lease_request_of(struct esc_fs *fs,
						 const struct esc_identity *identity,
						 const struct esc_entry *entry) {
	struct esc_lease_request lease_request = esc_request_for_leases(&identity->caller);
	if (esc_request_blocking() == ESC_NONBLOCKING)
		return lease_request;
	ESC_LOCKED(&fs->table.mutex);
	const struct esc_retry *retry = esc_retry_find(&fs->table, identity->tid, entry);
	if (retry)
		lease_request.since = ESC_MIN(lease_request.since, retry->since);
	return lease_request;
}

static void open_either(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info,
			bool directory) {
	struct esc_fs *fs = esc_fs_of(req);
	ESC_RESOLUTION(resolution) = { .fs = fs,
				       .blocking = esc_request_blocking(),
				       .entry = esc_fs_entry(fs, id),
				       .wants_content = true };
	ESC_IDENTITY(identity, &fs->callers, req);
	resolution.lease_request = lease_request_of(fs, &identity, resolution.entry);
	struct open open = { .fs = fs,
			     .resolution = &resolution,
			     .inode = esc_inode_by_id(&fs->table, id),
			     .identity = &identity };
	if (*esc_request_resume_state() != SENT_ESTALE)
		open.handle = esc_at(&fs->table, *esc_request_resume_state());
	int rc = directory ? open_directory(&open) : open_file(&open);
	if (!directory)
		finish_open(&open, rc, info);
	if (rc == 0 && resolution.entry->role == ESC_TAG)
		esc_override_on_tag_read(fs, resolution.entry, identity.caller.pid);
	reply(req, &open, rc, info);
}

void esc_fuse_open(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info) {
	struct esc_inode *inode = esc_inode_by_id(&esc_fs_of(req)->table, id);
	if (inode->buffer || esc_opens_for_writing(info))
		esc_open_write_buffer(req, inode, info);
	else
		open_either(req, id, info, false);
}

void esc_fuse_opendir(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info) {
	open_either(req, id, info, true);
}
