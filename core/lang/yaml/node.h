/* Inspects YAML nodes, and builds new ones to be written into a definition. New nodes live in the
 * arena and borrow their text and children. Constructors never return NULL, so check the arena
 * once, at the end. Threads may share finished nodes. */
#pragma once

#include "core/lang/value/path.h"
#include "core/lang/yaml/yaml_read.h"

#define ESC_FUNCTION_PREFIX "fn::"
#define ESC_SECRET_KEY ESC_FUNCTION_PREFIX "secret"
#define ESC_CIPHERTEXT_KEY "ciphertext"
#define ESC_STATE_KEY "state"

const struct esc_node *esc_node_scalar(struct esc_arena *arena, enum esc_kind kind,
				       struct esc_str text);

/* Builds a mapping or a list. Set `arena` and `node.kind`, and zero the rest. */
struct esc_node_builder {
	struct esc_arena *arena;
	struct esc_node node;
	struct esc_node *last;
};

/* Adds a shallow copy of the value. The key is NULL in a list. */
void esc_node_builder_add(struct esc_node_builder *builder, const struct esc_node *key,
			  const struct esc_node *value);
const struct esc_node *esc_node_builder_finish(const struct esc_node_builder *builder);

/* A mapping of one key, such as a call. */
const struct esc_node *esc_node_pair(struct esc_arena *arena, const char *key,
				     const struct esc_node *value);
/* The same node, to be written in brackets or braces. */
const struct esc_node *esc_node_in_flow(struct esc_arena *arena, const struct esc_node *node);

/* Compares contents in order, ignoring style. Either node may be NULL. */
bool esc_node_eq(const struct esc_node *a, const struct esc_node *b);
bool esc_node_is_call(const struct esc_node *node);
/* A scalar's text, but for a respelled number, what was typed in the source. */
struct esc_str esc_node_spelling(const struct esc_node *node);
/* Whether a respelled number is a plain fraction, such as 0.00001, that keeps every digit. */
bool esc_node_is_exact_fraction(const struct esc_node *number);

/* Whether the text, which follows a value without quotes, starts with a comment that may be the
 * rest of that value: `#rest`, with no space after the `#`. */
bool esc_comment_may_be_text(struct esc_str rest);
/* esc_comment_may_be_text() for what follows the node in its source. */
bool esc_node_may_be_cut(const struct esc_node *node);

/* The first entry that ends after the place begins, or NULL. */
const struct esc_node *esc_node_entry_at(const struct esc_node *node,
					 const struct esc_place *place);

/* The step that leads to an entry from its parent, with a key as it is written. */
static inline struct esc_step esc_node_step(const struct esc_node *entry) {
	return entry->key ? (struct esc_step){ entry->key->text }
			  : (struct esc_step){ .index = entry->index };
}

static inline bool esc_node_is_collection(const struct esc_node *node) {
	return node->kind == ESC_OBJECT || node->kind == ESC_ARRAY;
}

/* Whether the node is the value of that key in a mapping. */
static inline bool esc_node_has_key(const struct esc_node *node, const char *key) {
	return node->key && esc_str_is(node->key->text, key);
}
