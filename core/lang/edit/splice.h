/* Replaces nodes in the text of a definition, and leaves every other byte as it is. A splice
 * borrows its source and owns `out` until esc_splice_done(). One thread uses it at a time. */
#pragma once

#include "core/lang/yaml/yaml_read.h"

/* Edits are made from the start of the text to its end. Each of the four below copies the source
 * up to a point and skips what is replaced; the caller then writes to `out`. */
struct esc_splice {
	const struct esc_text *source;
	struct esc_buf out;
	size_t copied; /* how far the source has been dealt with */
	/* From the header of a replaced block scalar. It follows the edit. */
	struct esc_str comment;
	bool changed;
};

void esc_splice_cut(struct esc_splice *splice, size_t begin, size_t end);
void esc_splice_replace(struct esc_splice *splice, const struct esc_node *node);
/* Replaces a mapping's value, by one on the line of its key unless a comment lies between them. */
void esc_splice_replace_value(struct esc_splice *splice, const struct esc_node *value);

/* The edited text, encoded like the original, which the source was read from. */
struct esc_str esc_splice_finish(struct esc_splice *splice, struct esc_arena *arena,
				 struct esc_str original);
void esc_splice_done(struct esc_splice *splice);

/* The node that a block collection ends with; any other node ends with itself. */
const struct esc_node *esc_node_tail(const struct esc_node *node);
/* Where a node ends, without the line breaks that a block scalar takes in after it. */
size_t esc_node_end(const struct esc_node *node);
/* The comment on a block scalar's first line, with the space before it, or nothing. */
struct esc_str esc_node_header_comment(const struct esc_node *scalar);
