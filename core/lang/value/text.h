/* The source text of a definition, and positions in it. A text and its spans live in the arena of
 * whoever read it. Threads may share it once it is complete. */
#pragma once

#include "core/base/arena.h"

struct esc_span {
	size_t begin, end; /* byte offsets */
};

struct esc_text {
	struct esc_str name; /* the file, as diagnostics call it */
	struct esc_str text; /* UTF-8, without a byte order mark */
	/* The parts that may be secret, which no diagnostic shows. */
	struct esc_span *hidden;
	size_t hidden_count;
};

struct esc_position {
	uint32_t line, column; /* from 1; columns count characters */
	uint32_t byte;         /* from 0, in the source's text */
};

struct esc_place {
	const struct esc_text *source;
	struct esc_position begin, end;
};

static inline struct esc_place esc_text_start(const struct esc_text *source) {
	return (struct esc_place){ .source = source,
				   .begin = { .line = 1, .column = 1 },
				   .end = { .line = 1, .column = 1 } };
}

/* The length of the YAML line break that the text starts with, or 0. */
size_t esc_line_break(struct esc_str text);
struct esc_position esc_text_position(const struct esc_text *source, size_t byte);
/* The empty place at that offset. */
struct esc_place esc_text_place(const struct esc_text *source, size_t byte);

/* Keeps the span, and the rest of the line on which it ends, out of diagnostics. */
void esc_text_hide(struct esc_text *source, struct esc_arena *arena, struct esc_span span);

/* As much of a line as is safe and useful to show. */
struct esc_excerpt {
	struct esc_str before, after; /* the position lies between them */
	bool cut_before, cut_after;
};

/* False if nothing around the position may be shown. */
bool esc_text_excerpt(const struct esc_text *source, size_t byte, struct esc_excerpt *ret);
