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
	struct esc_survey *survey;
	const struct esc_survey *before;
};

/* The directories that lead to one, since a link may lead back to any of them. */
struct trail {
	const struct stat *status;
	const struct trail *above;
};

static void add(struct esc_survey *survey, const char *path, struct esc_digest digest) {
	ESC_APPEND(&survey->arena, survey->samples, survey->count,
		   (struct esc_sample){ esc_arena_copy(&survey->arena, esc_str_of(path)).ptr,
					digest });
}

static void note_trouble(struct esc_survey *survey, const char *verb, const char *path, int rc) {
	if (!survey->trouble.msg[0])
		esc_err_prefix(&survey->trouble, "cannot %s %s: %s", verb, ESC_QUOTE_TEXT(path),
			       rc == -ENOSPC ? "raise fs.inotify.max_user_watches" : strerror(-rc));
}

static void keep_as_it_was(const struct walk *walk, const char *path, int rc) {
	note_trouble(walk->survey, "read", path, rc);
	size_t len = strlen(path);
	for (size_t i = 0; i < walk->before->count; i++) {
		const struct esc_sample *old = &walk->before->samples[i];
		if (strncmp(old->path, path, len) == 0 &&
		    (!old->path[len] || old->path[len] == '/' || path[len - 1] == '/'))
			add(walk->survey, old->path, old->digest);
	}
}

static void watch(struct esc_survey *survey, const char *path) {
	if (inotify_add_watch(survey->events, path, EVENTS) < 0 && errno == ENOSPC)
		note_trouble(survey, "watch", path, -errno);
}

static void note_lease(struct esc_survey *survey, const char *path) {
	char text[24];
	ssize_t len = getxattr(path, ESC_RENEWS_XATTR, text, sizeof(text) - 1);
	if (len <= 0)
		return;
	text[len] = '\0';
	int64_t left = strtoll(text, NULL, 10);
	if (left <= 0)
		survey->is_due = true;
	else if (left < INT64_MAX / 2 / ESC_MILLISECOND)
		survey->renews =
			ESC_MIN(survey->renews, esc_clock_steady() + left * ESC_MILLISECOND);
}

/* Chunk by chunk, each with the digest so far, so that a file may be of any size. */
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

static void note_if_mute(struct esc_survey *survey, const char *path, const struct stat *status) {
	struct statx more;
	if (statx(AT_FDCWD, path, 0, 0, &more) == 0 &&
	    more.stx_attributes & STATX_ATTR_MOUNT_ROOT && is_on_fuse(path))
		ESC_APPEND(&survey->arena, survey->mutes, survey->mute_count,
			   (struct esc_mute){ esc_arena_copy(&survey->arena, esc_str_of(path)).ptr,
					      status->st_mtime });
}

static int visit_file(const struct walk *walk, const char *path, const struct stat *status) {
	note_if_mute(walk->survey, path, status);
	struct esc_digest digest = { 0 };
	int rc = S_ISREG(status->st_mode) ? digest_file(path, &digest) : 0;
	if (rc < 0)
		return rc;
	add(walk->survey, path, digest);
	note_lease(walk->survey, path);
	return 0;
}

static void visit(const struct walk *walk, const char *path, const struct trail *trail);

static int visit_directory(const struct walk *walk, const char *path, const struct trail *trail) {
	for (const struct trail *up = trail->above; up; up = up->above)
		if (up->status->st_dev == trail->status->st_dev &&
		    up->status->st_ino == trail->status->st_ino)
			return 0;
	watch(walk->survey, path);
	ESC_ARENA(arena);
	struct esc_directory entries = { 0 };
	ESC_FD(fd) = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int rc = fd < 0 ? esc_negative(-errno) : esc_directory_read(fd, &arena, &entries);
	if (rc != 0)
		return rc;
	/* As in `export --links`, and in Kubernetes, such names are the workings of a swap. */
	bool has_links = readlinkat(fd, ESC_DATA_LINK, &(char){ 0 }, 1) > 0;
	esc_fd_close(&fd);
	const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
	add(walk->survey, esc_arena_printf(&arena, "%s%s", path, slash).ptr,
	    (struct esc_digest){ 0 });
	for (size_t i = 0; i < entries.count && !arena.exhausted; i++)
		if (!has_links || !esc_str_starts(esc_str_of(entries.names[i]), ".."))
			visit(walk,
			      esc_arena_printf(&arena, "%s%s%s", path, slash, entries.names[i]).ptr,
			      trail);
	/* A provider may come to give names here that it does not give now. */
	note_lease(walk->survey,
		   esc_arena_printf(&arena, "%s/" ESC_META_DIR "/values.json", path).ptr);
	walk->survey->arena.exhausted |= arena.exhausted;
	return 0;
}

static void visit(const struct walk *walk, const char *path, const struct trail *trail) {
	struct stat status;
	int rc = lstat(path, &status) < 0 ? -errno : 0;
	if (rc == 0 && (!trail || S_ISLNK(status.st_mode))) {
		watch(walk->survey, path);
		rc = stat(path, &status) < 0 ? -errno : 0;
	}
	if (rc == 0)
		rc = S_ISDIR(status.st_mode)
			     ? visit_directory(walk, path, &(struct trail){ &status, trail })
			     : visit_file(walk, path, &status);
	if (rc < 0 && rc != -ENOENT && rc != -ENOTDIR && rc != -ELOOP)
		keep_as_it_was(walk, path, rc);
}

/* The path itself may be replaced, go or come. The nearest directory above it hears of that. */
static void watch_outside(struct esc_survey *survey, const char *path) {
	struct esc_arena *arena = &survey->arena;
	for (const char *below = ""; !arena->exhausted && strcmp(path, below) != 0;) {
		char *head = esc_arena_chars(arena, strlen(path)),
		     *tail = esc_arena_chars(arena, strlen(path));
		if (!head || !tail)
			return;
		below = path;
		survey->wanted = basename(memcpy(tail, path, strlen(path) + 1));
		path = dirname(memcpy(head, path, strlen(path) + 1));
		/* A mount tells of names in this way. Elsewhere it would be the noise of others. */
		uint32_t unwanted = is_on_fuse(path) ? 0 : IN_MODIFY | IN_ATTRIB;
		survey->outside = inotify_add_watch(survey->events, path, EVENTS & ~unwanted);
		if (survey->outside >= 0 || (errno != ENOENT && errno != ENOTDIR))
			return;
	}
}

static int compare_samples(const void *left, const void *right) {
	return strcmp(((const struct esc_sample *)left)->path,
		      ((const struct esc_sample *)right)->path);
}

int esc_survey_take(const char *path, const struct esc_survey *before, struct esc_survey *ret,
		    struct esc_err *err) {
	*ret = (struct esc_survey){ .events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
				    .outside = -1,
				    .renews = INT64_MAX };
	if (ret->events < 0)
		return esc_fail_errno(err, "cannot use inotify");
	watch_outside(ret, path);
	/* For `.`, or through a link, the one above may be the path itself. */
	if (ret->outside >= 0 && inotify_add_watch(ret->events, path, EVENTS) == ret->outside)
		ret->outside = -1;
	visit(&(struct walk){ ret, before }, path, NULL);
	if (ret->arena.exhausted)
		return esc_fail_memory(err);
	if (ret->count)
		qsort(ret->samples, ret->count, sizeof(*ret->samples), compare_samples);
	return 0;
}

bool esc_survey_is_stirred(const struct esc_survey *survey) {
	alignas(struct inotify_event) char events[4096];
	bool stirred = false;
	ssize_t len = read(survey->events, events, sizeof(events));
	for (ssize_t at = 0; at < len;) {
		const struct inotify_event *event = (const void *)(events + at);
		stirred |= event->wd != survey->outside || !event->len ||
			   strcmp(event->name, survey->wanted) == 0 ||
			   strcmp(event->name, ESC_DATA_LINK) == 0;
		at += (ssize_t)(sizeof(*event) + event->len);
	}
	return stirred;
}

bool esc_survey_poll(struct esc_survey *survey) {
	bool any = false;
	for (size_t i = 0; i < survey->mute_count; i++) {
		struct esc_mute *mute = &survey->mutes[i];
		struct stat status;
		int64_t modified = stat(mute->path, &status) < 0 ? -1 : status.st_mtime;
		any |= modified != mute->modified;
		mute->modified = modified;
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

size_t esc_survey_compare(const struct esc_survey *old, const struct esc_survey *new,
			  struct esc_buf *lines) {
	size_t count = 0;
	for (size_t i = 0, j = 0; i < old->count || j < new->count;) {
		int order = i == old->count   ? 1
			    : j == new->count ? -1
					      : compare_samples(&old->samples[i], &new->samples[j]);
		if (order != 0 ||
		    !esc_digest_eq(&old->samples[i].digest, &new->samples[j].digest)) {
			add_line(lines, order < 0 ? old->samples[i].path : new->samples[j].path);
			count++;
		}
		i += order <= 0;
		j += order >= 0;
	}
	return count;
}

void esc_survey_done(struct esc_survey *survey) {
	esc_fd_close(&survey->events);
	esc_arena_done(&survey->arena);
}
