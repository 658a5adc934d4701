#include "client/cli/run/dir_digest.h"

#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "client/export/links.h"
#include "client/os/files.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/format/filename.h"
#include "fs/daemon/mountpoint.h"

enum {
	CHUNK_BYTES = 64 * 1024,
	EVENTS = IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF |
		 IN_MOVE_SELF,
};

struct walk {
	struct esc_dir_digest *tree;
	const struct esc_dir_digest *before;
};

/* The directories above the one being visited, to detect a cycle of symbolic links. */
struct ancestors {
	const struct stat *status;
	const struct ancestors *above;
};

static void add(struct esc_dir_digest *tree, const char *path, struct esc_digest digest) {
	ESC_APPEND(&tree->arena, tree->paths, tree->count,
		   (struct esc_path_digest){ esc_arena_copy(&tree->arena, esc_str_of(path)).ptr,
					     digest });
}

static void record_error(struct esc_dir_digest *tree, const char *verb, const char *path, int rc) {
	if (!tree->error.msg[0])
		esc_err_prefix(&tree->error, "cannot %s %s: %s", verb, ESC_QUOTE_TEXT(path),
			       rc == -ENOSPC ? "raise fs.inotify.max_user_watches" : strerror(-rc));
}

static void keep_as_it_was(const struct walk *walk, const char *path, int rc) {
	record_error(walk->tree, "read", path, rc);
	size_t len = strlen(path);
	for (size_t i = 0; i < walk->before->count; i++) {
		const struct esc_path_digest *old = &walk->before->paths[i];
		if (strncmp(old->path, path, len) == 0 &&
		    (!old->path[len] || old->path[len] == '/' || path[len - 1] == '/'))
			add(walk->tree, old->path, old->digest);
	}
}

static void watch(struct esc_dir_digest *tree, const char *path) {
	if (inotify_add_watch(tree->events, path, EVENTS) < 0 && errno == ENOSPC)
		record_error(tree, "watch", path, -errno);
}

static void record_lease(struct esc_dir_digest *tree, const char *path) {
	char text[24];
	ssize_t len = getxattr(path, ESC_RENEWS_XATTR, text, sizeof(text) - 1);
	if (len <= 0)
		return;
	text[len] = '\0';
	int64_t left = strtoll(text, NULL, 10);
	if (left <= 0)
		tree->is_due = true;
	else if (left < INT64_MAX / 2 / ESC_MILLISECOND)
		tree->renews =
			ESC_MIN(tree->renews, esc_clock_monotonic() + left * ESC_MILLISECOND);
}

/* Each chunk is hashed with the digest so far, so that a file may be of any size. */
static int digest_file(const char *path, struct esc_digest *ret) {
	ESC_FD(fd) = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	char chunk[CHUNK_BYTES];
	ssize_t got;
	do {
		memcpy(chunk, ret, sizeof(*ret));
		size_t len = sizeof(*ret);
		while (len < sizeof(chunk) &&
		       (got = read(fd, chunk + len, sizeof(chunk) - len)) > 0)
			len += (size_t)got;
		if (got >= 0)
			*ret = esc_digest_of((struct esc_str){ chunk, len });
		explicit_bzero(chunk, len);
	} while (got > 0);
	return got < 0 ? -errno : 0;
}

static bool is_on_fuse(const char *path) {
	struct statfs system;
	return statfs(path, &system) == 0 && system.f_type == FUSE_SUPER_MAGIC;
}

static void poll_if_bound(struct esc_dir_digest *tree, const char *path,
			  const struct stat *status) {
	struct statx more;
	if (statx(AT_FDCWD, path, 0, 0, &more) == 0 &&
	    more.stx_attributes & STATX_ATTR_MOUNT_ROOT && is_on_fuse(path))
		ESC_APPEND(&tree->arena, tree->polled, tree->polled_count,
			   (struct esc_polled_file){
				   esc_arena_copy(&tree->arena, esc_str_of(path)).ptr,
				   status->st_mtime });
}

static int visit_file(const struct walk *walk, const char *path, const struct stat *status) {
	poll_if_bound(walk->tree, path, status);
	struct esc_digest digest = { 0 };
	int rc = S_ISREG(status->st_mode) ? digest_file(path, &digest) : 0;
	if (rc < 0)
		return rc;
	add(walk->tree, path, digest);
	record_lease(walk->tree, path);
	return 0;
}

static void visit(const struct walk *walk, const char *path, const struct ancestors *ancestors);

static int visit_directory(const struct walk *walk, const char *path,
			   const struct ancestors *ancestors) {
	for (const struct ancestors *up = ancestors->above; up; up = up->above)
		if (up->status->st_dev == ancestors->status->st_dev &&
		    up->status->st_ino == ancestors->status->st_ino)
			return 0;
	watch(walk->tree, path);
	ESC_ARENA(arena);
	struct esc_directory entries = { 0 };
	ESC_FD(fd) = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int rc = fd < 0 ? esc_negative(-errno) : esc_directory_read(fd, &arena, &entries);
	if (rc != 0)
		return rc;
	/* In `export --links` and in Kubernetes, names that start with .. only serve the swap. */
	bool has_links = readlinkat(fd, ESC_DATA_LINK, &(char){ 0 }, 1) > 0;
	esc_fd_close(&fd);
	const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
	add(walk->tree, esc_arena_printf(&arena, "%s%s", path, slash).ptr,
	    (struct esc_digest){ 0 });
	for (size_t i = 0; i < entries.count && !arena.exhausted; i++)
		if (!has_links || !esc_str_starts(esc_str_of(entries.names[i]), ".."))
			visit(walk,
			      esc_arena_printf(&arena, "%s%s%s", path, slash, entries.names[i]).ptr,
			      ancestors);
	/* When a lease is renewed, a provider may add names to this directory. */
	record_lease(walk->tree,
		     esc_arena_printf(&arena, "%s/" ESC_META_DIR "/values.json", path).ptr);
	walk->tree->arena.exhausted |= arena.exhausted;
	return 0;
}

static void visit(const struct walk *walk, const char *path, const struct ancestors *ancestors) {
	struct stat status;
	int rc = lstat(path, &status) < 0 ? -errno : 0;
	if (rc == 0 && (!ancestors || S_ISLNK(status.st_mode))) {
		watch(walk->tree, path);
		rc = stat(path, &status) < 0 ? -errno : 0;
	}
	if (rc == 0)
		rc = S_ISDIR(status.st_mode)
			     ? visit_directory(walk, path,
					       &(struct ancestors){ &status, ancestors })
			     : visit_file(walk, path, &status);
	if (rc < 0 && rc != -ENOENT && rc != -ENOTDIR && rc != -ELOOP)
		keep_as_it_was(walk, path, rc);
}

/* The path itself may be replaced, removed or created, which only its nearest parent reports. */
static void watch_parent(struct esc_dir_digest *tree, const char *path) {
	struct esc_arena *arena = &tree->arena;
	for (const char *below = ""; !arena->exhausted && strcmp(path, below) != 0;) {
		char *head = esc_arena_chars(arena, strlen(path)),
		     *tail = esc_arena_chars(arena, strlen(path));
		if (!head || !tail)
			return;
		below = path;
		tree->parent_entry = basename(memcpy(tail, path, strlen(path) + 1));
		path = dirname(memcpy(head, path, strlen(path) + 1));
		/* A mount reports changed names with IN_MODIFY and IN_ATTRIB. Elsewhere those are
		 * noise. */
		uint32_t unwanted = is_on_fuse(path) ? 0 : IN_MODIFY | IN_ATTRIB;
		tree->parent_watch = inotify_add_watch(tree->events, path, EVENTS & ~unwanted);
		if (tree->parent_watch >= 0 || (errno != ENOENT && errno != ENOTDIR))
			return;
	}
}

static int compare_paths(const void *left, const void *right) {
	return strcmp(((const struct esc_path_digest *)left)->path,
		      ((const struct esc_path_digest *)right)->path);
}

int esc_dir_digest_scan(const char *path, const struct esc_dir_digest *before,
			struct esc_dir_digest *ret, struct esc_err *err) {
	*ret = (struct esc_dir_digest){ .events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
					.parent_watch = -1,
					.renews = INT64_MAX };
	if (ret->events < 0)
		return esc_fail_errno(err, "cannot use inotify");
	watch_parent(ret, path);
	/* For `.`, or through a link, the parent may be the path itself. */
	if (ret->parent_watch >= 0 &&
	    inotify_add_watch(ret->events, path, EVENTS) == ret->parent_watch)
		ret->parent_watch = -1;
	visit(&(struct walk){ ret, before }, path, NULL);
	if (ret->arena.exhausted)
		return esc_fail_memory(err);
	if (ret->count)
		qsort(ret->paths, ret->count, sizeof(*ret->paths), compare_paths);
	return 0;
}

bool esc_dir_digest_has_events(const struct esc_dir_digest *tree) {
	alignas(struct inotify_event) char events[4096];
	bool is_relevant = false;
	ssize_t len = read(tree->events, events, sizeof(events));
	for (ssize_t at = 0; at < len;) {
		const struct inotify_event *event = (const void *)(events + at);
		is_relevant |= event->wd != tree->parent_watch || !event->len ||
			       strcmp(event->name, tree->parent_entry) == 0 ||
			       strcmp(event->name, ESC_DATA_LINK) == 0;
		at += (ssize_t)(sizeof(*event) + event->len);
	}
	return is_relevant;
}

bool esc_dir_digest_poll(struct esc_dir_digest *tree) {
	bool any = false;
	for (size_t i = 0; i < tree->polled_count; i++) {
		struct esc_polled_file *file = &tree->polled[i];
		struct stat status;
		int64_t modified = stat(file->path, &status) < 0 ? -1 : status.st_mtime;
		any |= modified != file->modified;
		file->modified = modified;
	}
	return any;
}

/* A mount has no name with a control character, but another file system may. */
static void add_line(struct esc_buf *lines, const char *path) {
	for (; *path; path++) {
		if ((unsigned char)*path < ' ')
			esc_buf_printf(lines, "%%%02X", (unsigned)*path);
		else
			esc_buf_putc(lines, *path);
	}
	esc_buf_putc(lines, '\n');
}

size_t esc_dir_digest_compare(const struct esc_dir_digest *old, const struct esc_dir_digest *new,
			      struct esc_buf *lines) {
	size_t count = 0;
	for (size_t i = 0, j = 0; i < old->count || j < new->count;) {
		int order = i == old->count   ? 1
			    : j == new->count ? -1
					      : compare_paths(&old->paths[i], &new->paths[j]);
		if (order != 0 || !esc_digest_eq(&old->paths[i].digest, &new->paths[j].digest)) {
			add_line(lines, order < 0 ? old->paths[i].path : new->paths[j].path);
			count++;
		}
		i += order <= 0;
		j += order >= 0;
	}
	return count;
}

void esc_dir_digest_done(struct esc_dir_digest *tree) {
	esc_fd_close(&tree->events);
	esc_arena_done(&tree->arena);
}
