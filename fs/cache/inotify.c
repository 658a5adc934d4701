#include "fs/cache/inotify.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/service/tree/tree.h"
#include "fs/request/kernel.h"
#include "fs/request/process.h"
#include "fs/request/requests.h"

enum {
	/* Past this many children, one event on the directory itself stands for the rest. */
	NAMED_MAX = 256
};

/* A snapshot of .esc/ renders every file in it, so it is taken only when a watch is likely. */
static bool is_meta(const struct esc_entry *entry) {
	return esc_str_is(esc_entry_name(entry), ESC_META_DIR);
}

void esc_inotify_request_snapshot(struct esc_fs *fs, struct esc_entry *directory) {
	if (directory->dir_snapshot || directory->wants_dir_snapshot || is_meta(directory))
		return;
	directory->wants_dir_snapshot = true;
	esc_invalidate_soon(fs, directory, ESC_DIRTY);
}

bool esc_inotify_is_own(fuse_req_t req) {
	pid_t tid = fuse_req_ctx(req)->pid;
	return tid && tid == esc_fs_of(req)->toucher.tid;
}

/* After a failure the last snapshot is kept. If there is none, every child will seem new later. */
static bool take_dir_snapshot(struct esc_fs *fs, const struct esc_entry *directory,
			      struct esc_buf *ret) {
	struct esc_search search = { .path = esc_entry_path(directory),
				     .site = esc_fs_mount_location(fs) };
	if (esc_dir_snapshot_take(fs->service, search, ret, &(struct esc_err){ 0 }) == 0)
		return true;
	esc_buf_done(ret);
	return false;
}

/* Hold the lock. */
static void keep_dir_snapshot(struct esc_table *table, struct esc_entry *directory,
			      const struct esc_buf *dir_snapshot) {
	esc_offset blob = directory->inodes ? esc_blob_copy(table, esc_buf_str(dir_snapshot)) : 0;
	esc_blob_assign(table, &directory->dir_snapshot, blob);
	esc_blob_assign(table, &blob, 0);
	directory->wants_dir_snapshot = false;
}

int esc_inotify_prepare(fuse_req_t req, struct esc_entry *entry) {
	struct esc_fs *fs = esc_fs_of(req);
	{
		ESC_LOCKED(&fs->table.mutex);
		if (!esc_entry_lacks_snapshot(entry) || esc_inotify_is_own(req))
			return 0;
		if (entry->depth > ESC_ENV && entry->path[entry->path_len - entry->name_len] != '@')
			esc_inotify_request_snapshot(fs, entry);
	}
	if (esc_request_blocking() == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;
	/* `ls -l` of a project must not evaluate its environments. */
	if (!esc_may_be_adding_watch(fuse_req_ctx(req)->pid))
		return 0;
	uint64_t store_changes = fs->table.super->store_changes;
	ESC_BUF(dir_snapshot);
	take_dir_snapshot(fs, entry, &dir_snapshot);
	ESC_LOCKED(&fs->table.mutex);
	if (!entry->dir_snapshot)
		keep_dir_snapshot(&fs->table, entry, &dir_snapshot);
	if (store_changes != fs->table.super->store_changes)
		esc_invalidate_soon(fs, entry, ESC_DIRTY);
	return 0;
}

/* The inotify events to cause in one directory. */
struct events {
	struct esc_fs *fs;
	struct esc_entry *directory;
	struct esc_buf changed; /* a listing */
	bool has_nameless;
};

static void events_done(struct events *events) {
	esc_buf_done(&events->changed);
}

static bool is_listed(struct esc_str listing, struct esc_str name) {
	size_t offset = 0, count = 0;
	for (struct esc_listed child;
	     count++ < NAMED_MAX && esc_listing_next(listing, &offset, &child);)
		if (esc_str_is(name, child.name))
			return true;
	return false;
}

/* Hold the lock for these two. A snapshot does not show changes in providers' results. */
static bool add_renewed(struct events *events) {
	struct esc_table *table = &events->fs->table;
	bool any = false;
	for (const struct esc_entry *child = esc_at(table, events->directory->first_child); child;
	     child = esc_at(table, child->next_sibling)) {
		any |= child->was_renewed;
		if (child->was_renewed &&
		    !is_listed(esc_buf_str(&events->changed), esc_entry_name(child)))
			esc_listing_add(&events->changed, child->state.type, "",
					esc_entry_name(child));
	}
	return any;
}

/* The node id of a directory that the kernel holds, or 0. */
static uint64_t id_of(const struct esc_table *table, const struct esc_entry *entry) {
	const struct esc_inode *inode = esc_inode_of_directory(table, entry);
	return inode ? inode->id : 0;
}

/* utimensat() on a directory takes its kernel lock, which a slow LOOKUP in it holds. */
static bool is_locked(const struct events *events, const struct esc_entry *entry) {
	uint64_t id = id_of(&events->fs->table, entry);
	return id && esc_queue_has_lookup(esc_requests_queue(events->fs->requests), id);
}

static bool would_wait(struct events *events) {
	size_t offset = 0, count = 0;
	for (struct esc_listed child;
	     esc_listing_next(esc_buf_str(&events->changed), &offset, &child);) {
		events->has_nameless |= child.type == ESC_UNDECIDED || ++count > NAMED_MAX;
		if (child.type == ESC_DIRECTORY &&
		    is_locked(events, esc_entry_find(&events->fs->table, events->directory,
						     esc_str_of(child.name))))
			return true;
	}
	return events->has_nameless && is_locked(events, events->directory);
}

/* Follows no link and crosses no mount point, so that only our own files are touched. */
static int open_beneath(int directory, const char *path) {
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_NO_XDEV | RESOLVE_NO_SYMLINKS };
	return (int)syscall(SYS_openat2, directory, path, &how, sizeof(how));
}

/* Sets only the mtime, which gives IN_MODIFY. Setting both times would give IN_ATTRIB. */
static bool touch(const struct events *events, int directory, const char *name) {
	struct esc_table *table = &events->fs->table;
	struct esc_queue *queue = esc_requests_queue(events->fs->requests);
	ESC_FD(fd) = open_beneath(directory, name);
	pthread_mutex_lock(&table->mutex);
	uint64_t id = id_of(table, strcmp(name, ".") == 0 ? events->directory
							  : esc_entry_find(table, events->directory,
									   esc_str_of(name)));
	pthread_mutex_unlock(&table->mutex);
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, { .tv_nsec = UTIME_NOW } };
	bool is_done = fd >= 0 && (!id || esc_queue_reserve_dir(queue, id)) &&
		       utimensat(fd, "", times, AT_EMPTY_PATH) == 0;
	esc_queue_release_dir(queue);
	return is_done;
}

static void touch_all(void *context) {
	const struct events *events = context;
	const struct esc_fs *fs = events->fs;
	ESC_FD(root) = open(fs->options->directory, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (esc_device_of(root, "") != fs->shared->device)
		return;
	const char *path = events->directory->path + esc_fs_root(fs)->path_len;
	ESC_FD(directory) = open_beneath(root, *path ? path + (*path == '/') : ".");
	bool has_nameless = events->has_nameless;
	size_t offset = 0, count = 0;
	for (struct esc_listed child;
	     count++ < NAMED_MAX &&
	     esc_listing_next(esc_buf_str(&events->changed), &offset, &child);)
		has_nameless |=
			child.type != ESC_UNDECIDED && !touch(events, directory, child.name);
	if (has_nameless)
		touch(events, directory, ".");
}

/* Hold the lock. A renewal counts as a change in the parent too, but not above a @tag or .esc/. */
static void pass_on_renewal(struct esc_table *table, struct esc_entry *directory) {
	for (struct esc_entry *child = esc_at(table, directory->first_child); child;
	     child = esc_at(table, child->next_sibling))
		child->was_renewed = false;
	bool is_tag = directory->depth == ESC_ENV + 1 && esc_entry_name(directory).ptr[0] == '@';
	directory->was_renewed = directory->depth > ESC_ENV && !is_tag && !is_meta(directory);
}

bool esc_inotify_emit(struct esc_fs *fs, struct esc_entry *directory) {
	struct esc_table *table = &fs->table;
	pthread_mutex_lock(&table->mutex);
	bool is_due = directory->dir_snapshot || directory->wants_dir_snapshot;
	pthread_mutex_unlock(&table->mutex);
	if (!is_due)
		return true;
	ESC_BUF(dir_snapshot);
	ESC_AUTO(events_done) struct events events = { .fs = fs, .directory = directory };
	bool is_taken = take_dir_snapshot(fs, directory, &dir_snapshot);

	pthread_mutex_lock(&table->mutex);
	bool is_first = !directory->dir_snapshot;
	if (is_taken && !is_first)
		events.has_nameless =
			esc_dir_snapshot_compare(esc_blob_bytes(table, directory->dir_snapshot),
						 esc_buf_str(&dir_snapshot), &events.changed);
	bool has_renewed = add_renewed(&events), must_wait = would_wait(&events);
	if (has_renewed && !must_wait)
		pass_on_renewal(table, directory);
	if (is_first)
		keep_dir_snapshot(table, directory, &dir_snapshot);
	pthread_mutex_unlock(&table->mutex);
	if (must_wait || !(events.changed.len || events.has_nameless))
		return !must_wait;

	/* Touch first, then save the snapshot: if the worker dies between them, no event is
	 * lost. */
	esc_notify_thread_run(&fs->toucher, touch_all, &events);
	ESC_LOCKED(&table->mutex);
	if (is_taken)
		keep_dir_snapshot(table, directory, &dir_snapshot);
	return true;
}

void esc_inotify_emit_for_open_file(struct esc_fs *fs, const struct esc_entry *file) {
	ESC_AUTO(events_done)
	struct events events = { .fs = fs, .directory = esc_at(&fs->table, file->parent) };
	esc_listing_add(&events.changed, ESC_REGULAR, "", esc_entry_name(file));
	esc_notify_thread_run(&fs->toucher, touch_all, &events);
}
