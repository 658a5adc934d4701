#include "core/service/audit/loss.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/proc.h"

/* A file's name goes on with its owner's pid and start time, or with 0 and a unique number. */
#define PREFIX "unwritten-audit."

static int open_directory(const char *path) {
	return path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
}

/* The lock tells that the count is in use. A file that was removed before it was locked is made
 * again. */
static int open_locked(int directory, const char *name) {
	for (;;) {
		int file = openat(directory, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
		struct stat status, parent;
		if (file < 0 || flock(file, LOCK_SH) < 0 || fstat(file, &status) < 0)
			return file;
		/* So that the store's owner can read what root leaves. */
		if (fstat(directory, &parent) == 0 && parent.st_uid != status.st_uid &&
		    fchown(file, parent.st_uid, parent.st_gid) < 0)
			return file;
		if (status.st_nlink)
			return file;
		close(file);
	}
}

struct esc_unwritten esc_unwritten_open(const char *directory, pid_t owner) {
	struct esc_unwritten unwritten = { .directory = open_directory(directory),
					   .file = -1,
					   .count = UINT64_MAX };
	if (unwritten.directory < 0 && directory &&
	    esc_dir_make(directory, &(struct esc_err){ 0 }) == 0)
		unwritten.directory = open_directory(directory);
	if (unwritten.directory < 0)
		return unwritten;
	snprintf(unwritten.name, sizeof(unwritten.name), PREFIX "%d.%" PRIu64, owner,
		 owner ? esc_process_start(owner)
		       : (uint64_t)esc_clock_monotonic() + (uint64_t)getpid());
	unwritten.file = open_locked(unwritten.directory, unwritten.name);
	return unwritten;
}

void esc_unwritten_set(struct esc_unwritten *unwritten, uint64_t count) {
	if (unwritten->file >= 0 && count != unwritten->count &&
	    ftruncate(unwritten->file, (off_t)count) == 0)
		unwritten->count = count;
}

void esc_unwritten_close(struct esc_unwritten *unwritten) {
	/* The owner's next worker may have the file open already. */
	if (unwritten->file >= 0 && !unwritten->count &&
	    flock(unwritten->file, LOCK_EX | LOCK_NB) == 0)
		(void)unlinkat(unwritten->directory, unwritten->name, 0);
	else if (unwritten->file >= 0)
		(void)fsync(unwritten->file);
	esc_fd_close(&unwritten->file);
	esc_fd_close(&unwritten->directory);
}

void esc_loss_note(const char *directory) {
	struct esc_unwritten unwritten = esc_unwritten_open(directory, 0);
	esc_unwritten_set(&unwritten, 1);
	esc_unwritten_close(&unwritten);
}

static bool has_live_owner(const char *name) {
	char *end;
	pid_t owner = (pid_t)strtol(name + strlen(PREFIX), &end, 10);
	uint64_t start = *end ? strtoull(end + 1, NULL, 10) : 0;
	return owner && start && esc_process_start(owner) == start;
}

static int record(struct esc_repository *repo, int directory, const char *name) {
	ESC_FD(file) = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	if (file < 0 || has_live_owner(name) || flock(file, LOCK_EX | LOCK_NB) < 0 ||
	    fstat(file, &status) < 0 || !status.st_nlink)
		return 0;
	ESC_BUF(cause);
	esc_buf_puts(&cause, "at least this many records could not be written, around ");
	esc_buf_time(&cause, status.st_mtim.tv_sec * ESC_SECOND + status.st_mtim.tv_nsec);
	struct esc_event gap = esc_event_gap((uint64_t)status.st_size, esc_buf_str(&cause));
	int rc = gap.count ? repo->log->append(repo, &gap, 1, &(struct esc_err){ 0 }) : 0;
	if (rc >= 0)
		(void)unlinkat(directory, name, 0);
	return rc;
}

void esc_losses_record(struct esc_repository *repo, const char *directory) {
	DIR *listing = directory ? opendir(directory) : NULL;
	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (esc_str_starts(esc_str_of(entry->d_name), PREFIX) &&
		    record(repo, dirfd(listing), entry->d_name) < 0)
			break;
	closedir(listing);
}
