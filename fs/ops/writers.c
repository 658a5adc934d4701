/* Tracks which processes wrote to a write buffer, so that a failed one's text is not saved. */
#include <signal.h>
#include <sys/wait.h>

#include "fs/ops/mutation.h"
#include "fs/request/process.h"

static bool is_listed(const struct esc_write_buffer *buffer, pid_t pid) {
	for (size_t i = 0; i < ESC_COUNT(buffer->writers); i++)
		if (buffer->writers[i] == pid)
			return true;
	return false;
}

/* Reuses the place of a process that has ended. False if the process's parent need not be added. */
static bool add(struct esc_table *table, struct esc_write_buffer *buffer, pid_t pid) {
	ESC_LOCKED(&table->mutex);
	if (pid == buffer->pid || is_listed(buffer, pid))
		return false;
	for (size_t i = 0; i < ESC_COUNT(buffer->writers); i++) {
		if (!buffer->writers[i] || (kill(buffer->writers[i], 0) < 0 && errno == ESRCH)) {
			buffer->writers[i] = pid;
			return true;
		}
	}
	buffer->has_more_writers = true;
	return false;
}

static bool is_last_writer(struct esc_table *table, const struct esc_write_buffer *buffer,
			   pid_t tid) {
	ESC_LOCKED(&table->mutex);
	return tid == buffer->last_writer || tid == buffer->pid;
}

void esc_writers_add(struct esc_fs *fs, struct esc_write_buffer *buffer, fuse_req_t req) {
	if (is_last_writer(&fs->table, buffer, fuse_req_ctx(req)->pid))
		return;
	ESC_IDENTITY(writer, &fs->callers, req);
	for (pid_t pid = writer.caller.pid; pid > 0 && add(&fs->table, buffer, pid);)
		pid = esc_parent_of(pid);
	ESC_LOCKED(&fs->table.mutex);
	buffer->last_writer = writer.tid;
}

const char *esc_writers_failure(struct esc_fs *fs, const struct esc_write_buffer *buffer,
				const struct esc_identity *closer) {
	int status = esc_exit_status(closer->tid);
	ESC_LOCKED(&fs->table.mutex);
	bool is_writer = closer->caller.pid == buffer->pid || buffer->has_more_writers ||
			 is_listed(buffer, closer->caller.pid);
	/* The SIGPIPE of a process that is no writer comes from some other descriptor. */
	if (WIFSIGNALED(status) && (is_writer || WTERMSIG(status) != SIGPIPE))
		return "the writer was interrupted by a signal";
	/* A writer whose text was just refused fails for that reason, and more may still follow. */
	bool was_refused = buffer->checked == buffer->changes && buffer->check_result < 0;
	return status && is_writer && !was_refused ? "the writer exited with an error" : NULL;
}
