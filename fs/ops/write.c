/* WRITE, FLUSH, FSYNC and RELEASE: fills a write buffer, and decides when to commit it.
 *
 * The kernel sends FLUSH for every close(), also of a duplicate: `{ cat a; cat b; } > f` closes
 * after each part. It ignores errors from RELEASE. So every FLUSH validates the text and returns
 * any error, and only the last one commits it. FSYNC commits too, and so does RELEASE if no FLUSH
 * has. */
#include "fs/ops/mutation.h"
#include "fs/request/process.h"

static struct esc_handle *handle_of(const struct esc_table *table,
				    const struct fuse_file_info *info) {
	return esc_at(table, (esc_offset)info->fh);
}

void esc_fuse_write(fuse_req_t req, fuse_ino_t id, const char *bytes, size_t size, off_t offset,
		    struct fuse_file_info *info) {
	(void)id;
	struct esc_table *table = &esc_fs_of(req)->table;
	const struct esc_handle *handle = handle_of(table, info);
	struct esc_write_buffer *buffer = esc_at(table, handle->buffer);
	esc_writers_add(esc_fs_of(req), buffer, req);
	pthread_mutex_lock(&table->mutex);
	buffer->written = true;
	/* The size at the first try, plus one, so that a replayed append does not append twice. */
	uint32_t *end = esc_request_resume_state();
	if (!*end)
		*end = buffer->state.size + 1;
	int rc = esc_write_buffer_put(table, buffer, handle->appends ? *end - 1 : (uint64_t)offset,
				      (struct esc_str){ bytes, size });
	pthread_mutex_unlock(&table->mutex);
	if (rc < 0)
		esc_reply_status(req, rc);
	else
		fuse_reply_write(req, size);
}

int esc_truncate_write_buffer(struct esc_fs *fs, fuse_ino_t id, const struct fuse_file_info *info,
			      off_t size) {
	struct esc_table *table = &fs->table;
	ESC_LOCKED(&table->mutex);
	struct esc_write_buffer *buffer = esc_at(table, info ? handle_of(table, info)->buffer
							     : esc_inode_by_id(table, id)->buffer);
	bool is_live = buffer && (info || buffer->role == ESC_SCRATCH);
	return is_live ? esc_write_buffer_resize(table, buffer, (uint64_t)size) : -EPERM;
}

enum trigger {
	CLOSE,
	SYNC,
	RELEASE
};

/* One validation or commit of a write buffer, which is marked busy meanwhile. */
struct check {
	struct esc_fs *fs;
	struct esc_write_buffer *buffer;
	bool is_scratch;
	struct esc_write_buffer copy;
	struct esc_arena arena;
	struct esc_str bytes;
	struct esc_caller creator;
	struct esc_tree_change change;
};

static bool is_pending(const struct esc_write_buffer *buffer) {
	return buffer->role != ESC_SCRATCH && buffer->changes != buffer->committed;
}

static int begin_check(struct check *check) {
	struct esc_table *table = &check->fs->table;
	struct esc_write_buffer *buffer = check->buffer;
	ESC_LOCKED(&table->mutex);
	check->is_scratch = buffer->role == ESC_SCRATCH;
	if (is_pending(buffer) && esc_request_blocking() == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;
	while (is_pending(buffer) && buffer->busy)
		pthread_cond_wait(&table->released, &table->mutex);
	if (!is_pending(buffer))
		return 0;
	check->copy = *buffer;
	check->bytes = esc_arena_copy(&check->arena, esc_write_buffer_bytes(table, buffer));
	check->creator = esc_write_buffer_creator(table, buffer);
	check->change = (struct esc_tree_change){
		.service = check->fs->service,
		.caller = &check->creator,
		.path = esc_path_in(esc_at(table, buffer->directory), esc_str_of(buffer->name),
				    &check->arena),
		.role = buffer->role,
		.is_replay = buffer->may_be_committed,
	};
	buffer->busy = !check->arena.exhausted;
	return buffer->busy ? 1 : -ENOMEM;
}

static void end_check(struct check *check) {
	struct esc_table *table = &check->fs->table;
	struct esc_write_buffer *buffer = check->buffer;
	ESC_LOCKED(&table->mutex);
	buffer->incomplete |= check->copy.incomplete;
	buffer->check_result = check->copy.check_result;
	esc_compiler_barrier();
	buffer->checked = check->copy.checked;
	buffer->committed = check->copy.committed;
	esc_compiler_barrier();
	buffer->base = check->copy.base;
	buffer->busy = false;
	pthread_cond_broadcast(&table->released);
}

static int set_result(struct check *check, int check_result) {
	check->copy.checked = check->copy.changes;
	check->copy.check_result = check_result;
	return check_result;
}

static int abandon(struct check *check, const char *reason) {
	esc_tree_report_abandoned(&check->change, reason);
	return set_result(check, -EBADMSG);
}

static int check_or_commit(struct check *check, bool finished) {
	struct esc_write_buffer *copy = &check->copy;
	bool is_checked = copy->checked == copy->changes;
	if (is_checked && (copy->check_result < 0 || !finished))
		return copy->check_result;
	if (copy->incomplete)
		return abandon(check,
			       "part of it was lost, to a writer that failed, the quota or the "
			       "limit of 16 MiB");
	if (!copy->written)
		return finished ? abandon(check, "it was truncated, and nothing was written") : 0;
	int rc = esc_tree_write(&check->change, check->bytes, &copy->base, !finished,
				&(struct esc_err){ 0 });
	if (rc == 0 && finished)
		copy->committed = copy->changes;
	return set_result(check, esc_errno_for_writer(rc));
}

/* Marks a scratch file whose writer failed, so that it cannot be renamed over the definition. */
static void check_scratch_writer(fuse_req_t req, struct esc_write_buffer *buffer) {
	struct esc_fs *fs = esc_fs_of(req);
	ESC_IDENTITY(closer, &fs->callers, req);
	bool has_failed = esc_writers_failure(fs, buffer, &closer);
	ESC_LOCKED(&fs->table.mutex);
	buffer->incomplete |= has_failed;
}

static int check_close(fuse_req_t req, struct check *check, ino_t ino) {
	ESC_IDENTITY(closer, &check->fs->callers, req);
	const char *failure = esc_writers_failure(check->fs, check->buffer, &closer);
	if (failure) {
		check->copy.incomplete = true;
		return abandon(check, failure);
	}
	return check_or_commit(check, esc_is_last_close(check->creator.pid, closer.caller.pid,
							check->fs->shared->device, ino));
}

static ino_t ino_of(struct esc_table *table, const struct esc_handle *handle) {
	ESC_LOCKED(&table->mutex);
	return ((const struct esc_inode *)esc_at(table, handle->inode))->state.ino;
}

static int check_write_buffer(fuse_req_t req, const struct fuse_file_info *info,
			      enum trigger trigger) {
	struct esc_fs *fs = esc_fs_of(req);
	const struct esc_handle *handle = handle_of(&fs->table, info);
	struct check check = { .fs = fs, .buffer = esc_at(&fs->table, handle->buffer) };
	if (!check.buffer || !handle->writes)
		return 0;
	int rc = begin_check(&check);
	if (rc > 0) {
		rc = trigger == CLOSE
			     ? check_close(req, &check, ino_of(&fs->table, handle))
			     : check_or_commit(&check, trigger == RELEASE || check.copy.written);
		end_check(&check);
	}
	esc_arena_done(&check.arena);
	if (trigger == CLOSE && check.is_scratch)
		check_scratch_writer(req, check.buffer);
	return rc;
}

/* Never answer ENOSYS: the kernel would send no more FLUSH for any file of the mount. */
void esc_fuse_flush(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info) {
	(void)id;
	esc_reply_status(req, check_write_buffer(req, info, CLOSE));
}

void esc_fuse_fsync(fuse_req_t req, fuse_ino_t id, int data_only, struct fuse_file_info *info) {
	(void)id, (void)data_only;
	esc_reply_status(req, check_write_buffer(req, info, SYNC));
}

void esc_fuse_release(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info) {
	(void)id;
	struct esc_table *table = &esc_fs_of(req)->table;
	uint32_t *is_closed = esc_request_resume_state();
	int rc = *is_closed ? 0 : check_write_buffer(req, info, RELEASE);
	if (rc != ESC_WOULD_BLOCK && !*is_closed) {
		ESC_LOCKED(&table->mutex);
		*is_closed = true;
		esc_handle_close(table, handle_of(table, info));
	}
	esc_reply_status(req, rc == ESC_WOULD_BLOCK ? rc : 0);
}
