/* Writing to a draft, and deciding when it is finished.
 *
 * A close is no sign of that: `{ cat a; cat b; } > f` closes after each part. So every close checks
 * the draft, which lets the writer hear of an error, and only the last one commits it. */
#include "fs/ops/mutation.h"
#include "fs/ops/writers.h"
#include "fs/request/process.h"

static struct esc_handle *handle_of(const struct esc_table *table,
				    const struct fuse_file_info *info) {
	return esc_at(table, (esc_offset)info->fh);
}

void esc_op_write(fuse_req_t req, fuse_ino_t id, const char *bytes, size_t size, off_t offset,
		  struct fuse_file_info *info) {
	(void)id;
	struct esc_table *table = &esc_fs_of(req)->table;
	const struct esc_handle *handle = handle_of(table, info);
	struct esc_write_buffer *write_buffer = esc_at(table, handle->write_buffer);
	esc_writers_note(esc_fs_of(req), write_buffer, req);
	pthread_mutex_lock(&table->mutex);
	write_buffer->written = true;
	uint32_t *end = esc_request_memo(); /* plus one, as the first try found it */
	if (!*end)
		*end = write_buffer->state.size + 1;
	int rc = esc_write_buffer_put(table, write_buffer,
				      handle->appends ? *end - 1 : (uint64_t)offset,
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
	struct esc_write_buffer *write_buffer =
		esc_at(table, info ? handle_of(table, info)->write_buffer
				   : esc_inode_by_id(table, id)->write_buffer);
	bool is_live = write_buffer && (info || write_buffer->role == ESC_SCRATCH);
	return is_live ? esc_write_buffer_resize(table, write_buffer, (uint64_t)size) : -EPERM;
}

enum occasion {
	CLOSE,
	SYNC,
	RELEASE
};

/* One look at a draft, which is kept busy meanwhile. */
struct review {
	struct esc_fs *fs;
	struct esc_write_buffer *write_buffer;
	bool is_scratch;
	struct esc_write_buffer seen;
	struct esc_arena arena;
	struct esc_str bytes;
	struct esc_caller maker;
	struct esc_tree_change change;
};

static bool is_pending(const struct esc_write_buffer *write_buffer) {
	return write_buffer->role != ESC_SCRATCH &&
	       write_buffer->changes != write_buffer->committed;
}

static int begin_review(struct review *review) {
	struct esc_table *table = &review->fs->table;
	struct esc_write_buffer *write_buffer = review->write_buffer;
	ESC_LOCKED(&table->mutex);
	review->is_scratch = write_buffer->role == ESC_SCRATCH;
	if (is_pending(write_buffer) && esc_request_blocking() == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;
	while (is_pending(write_buffer) && write_buffer->busy)
		pthread_cond_wait(&table->released, &table->mutex);
	if (!is_pending(write_buffer))
		return 0;
	review->seen = *write_buffer;
	review->bytes = esc_arena_copy(&review->arena, esc_write_buffer_bytes(table, write_buffer));
	review->maker = esc_write_buffer_maker(table, write_buffer);
	review->change = (struct esc_tree_change){
		.service = review->fs->service,
		.caller = &review->maker,
		.path = esc_path_in(esc_at(table, write_buffer->directory),
				    esc_str_of(write_buffer->name), &review->arena),
		.role = write_buffer->role,
		.may_be_made = write_buffer->may_be_committed,
	};
	write_buffer->busy = !review->arena.exhausted;
	return write_buffer->busy ? 1 : -ENOMEM;
}

static void end_review(struct review *review) {
	struct esc_table *table = &review->fs->table;
	struct esc_write_buffer *write_buffer = review->write_buffer;
	ESC_LOCKED(&table->mutex);
	write_buffer->spoilt |= review->seen.spoilt;
	write_buffer->verdict = review->seen.verdict;
	esc_in_order();
	write_buffer->checked = review->seen.checked;
	write_buffer->committed = review->seen.committed;
	esc_in_order();
	write_buffer->base = review->seen.base;
	write_buffer->busy = false;
	pthread_cond_broadcast(&table->released);
}

static int conclude(struct review *review, int verdict) {
	review->seen.checked = review->seen.changes;
	review->seen.verdict = verdict;
	return verdict;
}

static int abandon(struct review *review, const char *reason) {
	esc_tree_note_abandoned(&review->change, reason);
	return conclude(review, -EBADMSG);
}

static int judge(struct review *review, bool finished) {
	struct esc_write_buffer *seen = &review->seen;
	bool is_checked = seen->checked == seen->changes;
	if (is_checked && (seen->verdict < 0 || !finished))
		return seen->verdict;
	if (seen->spoilt)
		return abandon(review,
			       "part of it was lost, to a writer that failed, the quota or the "
			       "limit of 16 MiB");
	if (!seen->written)
		return finished ? abandon(review, "it was truncated, and nothing was written") : 0;
	int rc = esc_tree_write(&review->change, review->bytes, &seen->base, !finished,
				&(struct esc_err){ 0 });
	if (rc == 0 && finished)
		seen->committed = seen->changes;
	return conclude(review, esc_errno_for_writer(rc));
}

/* So that what a failed writer left cannot be renamed over the definition. */
static void check_scratch_writer(fuse_req_t req, struct esc_write_buffer *write_buffer) {
	struct esc_fs *fs = esc_fs_of(req);
	ESC_IDENTITY(closer, &fs->callers, req);
	bool has_failed = esc_writers_failure(fs, write_buffer, &closer);
	ESC_LOCKED(&fs->table.mutex);
	write_buffer->spoilt |= has_failed;
}

static int judge_close(fuse_req_t req, struct review *review, ino_t ino) {
	ESC_IDENTITY(closer, &review->fs->callers, req);
	const char *failure = esc_writers_failure(review->fs, review->write_buffer, &closer);
	if (failure) {
		review->seen.spoilt = true;
		return abandon(review, failure);
	}
	return judge(review, esc_is_last_close(review->maker.pid, closer.caller.pid,
					       review->fs->shared->device, ino));
}

static ino_t ino_of(struct esc_table *table, const struct esc_handle *handle) {
	ESC_LOCKED(&table->mutex);
	return ((const struct esc_inode *)esc_at(table, handle->inode))->state.ino;
}

static int review_write_buffer(fuse_req_t req, const struct fuse_file_info *info,
			       enum occasion occasion) {
	struct esc_fs *fs = esc_fs_of(req);
	const struct esc_handle *handle = handle_of(&fs->table, info);
	struct review review = { .fs = fs,
				 .write_buffer = esc_at(&fs->table, handle->write_buffer) };
	if (!review.write_buffer || !handle->writes)
		return 0;
	int rc = begin_review(&review);
	if (rc > 0) {
		rc = occasion == CLOSE ? judge_close(req, &review, ino_of(&fs->table, handle))
				       : judge(&review, occasion == RELEASE || review.seen.written);
		end_review(&review);
	}
	esc_arena_done(&review.arena);
	if (occasion == CLOSE && review.is_scratch)
		check_scratch_writer(req, review.write_buffer);
	return rc;
}

/* Never ENOSYS, after which the kernel would send none for any file. */
void esc_op_flush(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info) {
	(void)id;
	esc_reply_status(req, review_write_buffer(req, info, CLOSE));
}

void esc_op_fsync(fuse_req_t req, fuse_ino_t id, int data_only, struct fuse_file_info *info) {
	(void)id, (void)data_only;
	esc_reply_status(req, review_write_buffer(req, info, SYNC));
}

void esc_op_release(fuse_req_t req, fuse_ino_t id, struct fuse_file_info *info) {
	(void)id;
	struct esc_table *table = &esc_fs_of(req)->table;
	uint32_t *is_closed = esc_request_memo();
	int rc = *is_closed ? 0 : review_write_buffer(req, info, RELEASE);
	if (rc != ESC_WOULD_BLOCK && !*is_closed) {
		ESC_LOCKED(&table->mutex);
		*is_closed = true;
		esc_handle_close(table, handle_of(table, info));
	}
	esc_reply_status(req, rc == ESC_WOULD_BLOCK ? rc : 0);
}
