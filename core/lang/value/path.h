/* Paths into values, such as `a.b[0]["x.y"]`. A path's steps live in the arena, and its keys may
 * borrow from the parsed text. The functions are thread-safe. */
#pragma once

#include "core/base/err.h"
#include "core/lang/value/value.h"

/* The first steps of a path that are built in, and so cannot be keys directly under `values`. */
#define ESC_IMPORTS "imports"
#define ESC_CONTEXT "context"
#define ESC_ENVIRONMENTS "environments"

struct esc_step {
	struct esc_str key; /* ptr is NULL for an index */
	size_t index;
};

struct esc_path {
	struct esc_step *steps;
	size_t count;
};

/* In a definition, a path that starts with `imports` is about that list. Any other starts at
 * `values`. */
static inline bool esc_path_is_in_imports(struct esc_path path) {
	return path.count && esc_str_is(path.steps[0].key, ESC_IMPORTS);
}

/* Parses a property path, as on the command line; the empty one has no steps. Keys may borrow from
 * the text. Returns 0, -EINVAL or -ENOMEM. */
int esc_path_parse(struct esc_arena *arena, struct esc_str text, struct esc_path *ret,
		   struct esc_err *err);
/* Parses what follows `${`, and moves the text past the `}`. Returns NULL, or what is wrong. */
const char *esc_path_parse_reference(struct esc_arena *arena, struct esc_str *text,
				     struct esc_path *ret);

/* NULL if there is nothing there. A path that leads into an unknown gives that unknown. The value
 * has only its own flags: `ret_secret`, if not NULL, tells if it or a node above it is secret. */
const struct esc_value *esc_path_lookup(const struct esc_value *root, struct esc_path path,
					bool *ret_secret);

/* These append in the canonical spelling, to a buffer that holds only the path so far. */
void esc_step_write(struct esc_buf *buf, struct esc_step step);
void esc_path_write(struct esc_buf *buf, struct esc_path path);
/* The canonical spelling, in the arena. */
struct esc_str esc_path_text(struct esc_arena *arena, struct esc_path path);

/* A rotator's `previous` output reads as null until it has one, and so does any path below it. A
 * definition can then refer to both credentials before the first rotation. */

/* Sets ESC_LACKS_PREVIOUS on a rotator's output if it has no `previous`. No member is added. */
const struct esc_value *esc_mark_previous(struct esc_arena *arena, const struct esc_value *opened);
/* Null if the step leads to or below a missing `previous`. Otherwise NULL. */
const struct esc_value *esc_missing_previous(const struct esc_value *value, struct esc_step step);
