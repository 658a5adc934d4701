/* One scan of a file or a directory tree, for `escfs watch`. It keeps digests and no content,
 * and owns its arena and descriptor. One thread uses it. */
#pragma once

#include "core/base/buf.h"
#include "core/base/digest.h"
#include "core/base/err.h"

struct esc_dir_digest {
	struct esc_arena arena;
	struct esc_path_digest {
		const char *path; /* a directory's ends with a slash */
		struct esc_digest digest;
	} * paths; /* in byte order */
	size_t count;
	/* Files of a mount that are bind-mounted singly. They get no inotify events, so they are
	 * polled. */
	struct esc_polled_file {
		const char *path;
		int64_t modified;
	} * polled;
	size_t polled_count;

	int events;               /* inotify; each path is watched before it is read */
	int parent_watch;         /* on the nearest directory above the path, or -1 */
	const char *parent_entry; /* the name in that directory that leads to the path */
	int64_t renews; /* when the first lease ends, on the steady clock; INT64_MAX if none */
	bool is_due;    /* a lease ended as soon as it was read */
	struct esc_err error; /* for the first path that could not be read */
};

#define ESC_DIR_DIGEST(name)                                                                       \
	ESC_AUTO(esc_dir_digest_done) struct esc_dir_digest name = { .events = -1 }

/* A path that cannot be read keeps its digest from `before`. A missing path has no entry. */
int esc_dir_digest_scan(const char *path, const struct esc_dir_digest *before,
			struct esc_dir_digest *ret, struct esc_err *err);
/* Reads some of the waiting events. Returns whether any is a reason to scan again. */
bool esc_dir_digest_has_events(const struct esc_dir_digest *tree);
/* Whether a polled file has a new mtime. It opens none of them. */
bool esc_dir_digest_poll(struct esc_dir_digest *tree);
/* Returns how many paths differ, and adds a line for each. */
size_t esc_dir_digest_compare(const struct esc_dir_digest *old, const struct esc_dir_digest *new,
			      struct esc_buf *lines);
void esc_dir_digest_done(struct esc_dir_digest *tree);
