/* Errors and warnings about definitions. Neither a message nor a quoted line holds a secret. A list
 * lives in its arena and borrows the sources that it points to. One thread changes it at a time. */
#pragma once

#include "core/base/buf.h"
#include "core/base/err.h"
#include "core/lang/value/text.h"

enum {
	ESC_DIAGNOSTICS_MAX = 100 /* of each severity */
};

enum esc_severity {
	ESC_WARNING,
	ESC_ERROR,
};

struct esc_diagnostic {
	enum esc_severity severity;
	struct esc_place place;
	struct esc_str message; /* one line, free of control characters */
	size_t head_len;        /* of the head: the message's fixed opening text */
	bool withheld;          /* in a private module: show only the head, no source */
};

/* Sorted by file and position, without repeats. Starts as `{ .arena = arena }`. */
struct esc_diagnostics {
	struct esc_arena *arena;
	struct esc_diagnostic *items;
	size_t count;
	size_t errors, warnings; /* these go on counting past ESC_DIAGNOSTICS_MAX */
};

/* Adds a diagnostic. The format up to its first conversion is the message's head. The head must
 * make sense alone, since it is all that is shown for a private module. */
ESC_PRINTF(4, 5)
void esc_diagnose(struct esc_diagnostics *list, enum esc_severity severity,
		  const struct esc_place *place, const char *format, ...);
#define esc_error(list, place, ...) esc_diagnose((list), ESC_ERROR, (place), __VA_ARGS__)
#define esc_warn(list, place, ...) esc_diagnose((list), ESC_WARNING, (place), __VA_ARGS__)

/* Adds an error in place of any warning at the same position. `advice` is the head, so it must be
 * fixed text. `detail` may be empty. */
void esc_diagnostics_refuse(struct esc_diagnostics *list, const struct esc_place *place,
			    const char *advice, struct esc_str detail);

void esc_diagnostics_add_all(struct esc_diagnostics *list, const struct esc_diagnostics *more);
/* Cuts each diagnostic about the source down to its head, so that none reveals the source's
 * text. */
void esc_diagnostics_withhold(struct esc_diagnostics *list, const struct esc_text *source);

static inline bool esc_diagnostics_have_errors(const struct esc_diagnostics *list) {
	return list->errors > 0;
}

/* For each: `FILE:LINE:COL: error: MESSAGE`, then the source line and a caret under the place. */
void esc_diagnostics_write(struct esc_buf *buf, const struct esc_diagnostics *list,
			   enum esc_severity minimum);
/* Puts the first error in `err`, on one line, and returns -EINVAL. With no error, returns 0. */
int esc_diagnostics_fail(const struct esc_diagnostics *list, struct esc_err *err);
/* Names the limit on memory, and returns -ENOMEM. */
int esc_fail_exhausted(struct esc_err *err);
