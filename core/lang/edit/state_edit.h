#pragma once

#include "core/lang/parse/document.h"

/* A site's state, or NULL if it has none. */
const struct esc_node *esc_site_state(const struct esc_rotation_site *site);
/* Writes a state on one line. What a write-back wrote is copied byte for byte, so that the same
 * file gives the same text. */
void esc_state_write(struct esc_buf *buf, const struct esc_node *state);

/* A batch of states to replace or add in a document's text. */
struct esc_state_edits {
	struct esc_arena *scratch;
	const struct esc_document *document;
	struct esc_state_edit *items;
	size_t count;
};

/* The path is that of one of the document's sites, and the literal is on one line. */
void esc_state_edits_add(struct esc_state_edits *edits, struct esc_str path,
			 const struct esc_buf *literal);
/* `text` is what the document was read from. -EINVAL if the result would not read back. */
int esc_state_edits_apply(const struct esc_state_edits *edits, struct esc_arena *arena,
			  struct esc_str text, struct esc_str *ret, struct esc_err *err);
