/* One look at a file, or at all that is below a directory. It keeps digests and no content. */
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
	/* The files of a mount that are bound by themselves, of which inotify tells nothing. */
	struct esc_polled_file {
		const char *path;
		int64_t modified;
	} * polled;
	size_t polled_count;

	int events;       /* inotify, which has watched each thing since before it was read */
	int parent_watch; /* its watch on a directory above, or -1 */
	const char *parent_entry; /* the name that matters in that one */
	int64_t renews; /* when the first lease ends, on the steady clock; INT64_MAX if none */
	bool is_due;    /* one ended as soon as it was read */
	struct esc_err error; /* the first thing that could not be read */
};

#define ESC_DIR_DIGEST(name)                                                                       \
	ESC_AUTO(esc_dir_digest_done) struct esc_dir_digest name = { .events = -1 }

/* What cannot be read is taken to be as it was in `before`. A path that is missing has no samples.
 */
int esc_dir_digest_scan(const char *path, const struct esc_dir_digest *before,
			struct esc_dir_digest *ret, struct esc_err *err);
/* Takes some of the events that are waiting. Returns whether any gives a reason to look again. */
bool esc_dir_digest_has_events(const struct esc_dir_digest *tree);
/* Whether a mute file has a new mtime. It opens none. */
bool esc_dir_digest_poll(struct esc_dir_digest *tree);
/* Returns how many paths differ, and adds a line for each. */
size_t esc_dir_digest_compare(const struct esc_dir_digest *old, const struct esc_dir_digest *new,
			      struct esc_buf *lines);
void esc_dir_digest_done(struct esc_dir_digest *tree);
