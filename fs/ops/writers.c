#include "fs/ops/writers.h"

#include <signal.h>
#include <sys/wait.h>

#include "fs/request/process.h"

static bool is_listed(const struct esc_write_buffer *write_buffer, pid_t pid) {
	for (size_t i = 0; i < ESC_COUNT(write_buffer->writers); i++)
		if (write_buffer->writers[i] == pid)
			return true;
	return false;
}

/* Takes the place of a process that has ended. False if there is nothing more to add above it. */
static bool add(struct esc_table *table, struct esc_write_buffer *write_buffer, pid_t pid) {
	ESC_LOCKED(&table->mutex);
	if (pid == write_buffer->pid || is_listed(write_buffer, pid))
		return false;
	for (size_t i = 0; i < ESC_COUNT(write_buffer->writers); i++) {
		if (!write_buffer->writers[i] ||
		    (kill(write_buffer->writers[i], 0) < 0 && errno == ESRCH)) {
			write_buffer->writers[i] = pid;
			return true;
		}
	}
	write_buffer->has_more_writers = true;
	return false;
}

static bool is_last_writer(struct esc_table *table, const struct esc_write_buffer *write_buffer,
			   pid_t tid) {
	ESC_LOCKED(&table->mutex);
	return tid == write_buffer->last_writer || tid == write_buffer->pid;
}

void esc_writers_note(struct esc_fs *fs, struct esc_write_buffer *write_buffer, fuse_req_t req) {
	if (is_last_writer(&fs->table, write_buffer, fuse_req_ctx(req)->pid))
		return;
	ESC_IDENTITY(writer, &fs->callers, req);
	for (pid_t pid = writer.caller.pid; pid > 0 && add(&fs->table, write_buffer, pid);)
		pid = esc_parent_of(pid);
	ESC_LOCKED(&fs->table.mutex);
	write_buffer->last_writer = writer.tid;
}

const char *esc_writers_failure(struct esc_fs *fs, const struct esc_write_buffer *write_buffer,
				const struct esc_identity *closer) {
	int status = esc_exit_status(closer->tid);
	ESC_LOCKED(&fs->table.mutex);
	bool is_writer = closer->caller.pid == write_buffer->pid ||
			 write_buffer->has_more_writers ||
			 is_listed(write_buffer, closer->caller.pid);
	/* A bystander's broken pipe is about some other descriptor. */
	if (WIFSIGNALED(status) && (is_writer || WTERMSIG(status) != SIGPIPE))
		return "the writer was interrupted by a signal";
	/* A writer whose text was just refused fails for that reason, and more may still follow. */
	bool was_refused =
		write_buffer->checked == write_buffer->changes && write_buffer->verdict < 0;
	return status && is_writer && !was_refused ? "the writer exited with an error" : NULL;
}
