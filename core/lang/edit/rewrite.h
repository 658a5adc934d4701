/* Applies changes to nodes in the text that they were read from, and verifies the result. */
#pragma once

#include "core/lang/yaml/node.h"

struct esc_rewrite {
	enum {
		ESC_NODE_REPLACE,
		ESC_NODE_EXTEND, /* a collection, by the entries of `with` */
		ESC_NODE_REMOVE,
	} kind;
	const struct esc_node *node, *with;
};

/* A definition's text with its YAML tree. The nodes point to it, so it must not be moved. */
struct esc_draft {
	struct esc_arena *arena;
	struct esc_str bytes;
	struct esc_text source;
	const struct esc_node *root; /* a mapping; without a place if the text has none */
};

/* Applies the changes, which must be in the order in which their nodes end, inner ones first.
 * Returns -EINVAL unless the result reads back with exactly those changes. */
int esc_rewrite(const struct esc_draft *draft, const struct esc_rewrite *changes, size_t count,
		struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
