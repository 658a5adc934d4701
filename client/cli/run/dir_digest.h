/* One look at a file, or at all that is below a directory. It keeps digests and no content. */
#pragma once

#include "core/base/buf.h"
#include "core/base/digest.h"
#include "core/base/err.h"

struct esc_survey {
	struct esc_arena arena;
	struct esc_sample {
		const char *path; /* a directory's ends with a slash */
		struct esc_digest digest;
	} * samples; /* in byte order */
	size_t count;
	/* The files of a mount that are bound by themselves, of which inotify tells nothing. */
	struct esc_mute {
		const char *path;
		int64_t modified;
	} * mutes;
	size_t mute_count;

	int events;         /* inotify, which has watched each thing since before it was read */
	int outside;        /* its watch on a directory above, or -1 */
	const char *wanted; /* the name that matters in that one */
	int64_t renews;     /* when the first lease ends, on the steady clock; INT64_MAX if none */
	bool is_due;        /* one ended as soon as it was read */
	struct esc_err trouble; /* the first thing that could not be read */
};

#define ESC_SURVEY(name) ESC_AUTO(esc_survey_done) struct esc_survey name = { .events = -1 }

/* What cannot be read is taken to be as it was in `before`. A path that is missing has no samples.
 */
int esc_survey_take(const char *path, const struct esc_survey *before, struct esc_survey *ret,
		    struct esc_err *err);
/* Takes some of the events that are waiting. Returns whether any gives a reason to look again. */
bool esc_survey_is_stirred(const struct esc_survey *survey);
/* Whether a mute file has a new mtime. It opens none. */
bool esc_survey_poll(struct esc_survey *survey);
/* Returns how many paths differ, and adds a line for each. */
size_t esc_survey_compare(const struct esc_survey *old, const struct esc_survey *new,
			  struct esc_buf *lines);
void esc_survey_done(struct esc_survey *survey);
