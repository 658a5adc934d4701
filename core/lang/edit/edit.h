/* Sets and removes values in the text of a definition, and leaves every other line as it is. Paths
 * go under `values`, except that a first step `imports` means the list of imports. A parsed text
 * uses its arena for each operation, so one thread uses it at a time. */
#pragma once

#include "core/base/map.h"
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
struct esc_yaml_doc {
	struct esc_arena *arena;
	struct esc_str bytes;
	struct esc_text source;
	const struct esc_node *root; /* a mapping; without a place if the text has none */
};

/* Applies the changes, which must be in the order in which their nodes end, inner ones first.
 * Returns -EINVAL unless the result reads back with exactly those changes. */
int esc_rewrite(const struct esc_yaml_doc *doc, const struct esc_rewrite *changes, size_t count,
		struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);

/* Parses a text for editing. The result borrows the bytes and lives in the arena. On failure it
 * holds what could be read. */
int esc_yaml_doc_read(struct esc_arena *arena, struct esc_str bytes, struct esc_yaml_doc *ret,
		      struct esc_err *err);
/* What is written at the path, or NULL. */
const struct esc_node *esc_yaml_doc_find(const struct esc_yaml_doc *doc, struct esc_path path);
bool esc_yaml_doc_has_imports(const struct esc_yaml_doc *doc);

/* These give the new text, in `arena`. Missing mappings and lists on the path are created. */
int esc_yaml_doc_set(const struct esc_yaml_doc *doc, struct esc_path path,
		     const struct esc_node *value, struct esc_arena *arena, struct esc_str *ret,
		     struct esc_err *err);
/* The same, but a mapping keeps the keys that the value does not have, at every level. */
int esc_yaml_doc_merge(const struct esc_yaml_doc *doc, struct esc_path path,
		       const struct esc_node *value, struct esc_arena *arena, struct esc_str *ret,
		       struct esc_err *err);
/* Returns 1, or 0 if there is no such key. */
int esc_yaml_doc_remove(const struct esc_yaml_doc *doc, struct esc_path path,
			struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);

/* Fills the map with a mapping's values, by key; of repeated keys, the last. `is_top` is for the
 * mapping of `values`, where `$$` in a key is no escape. The mapping may be NULL or any node. */
void esc_index_entries(struct esc_arena *arena, const struct esc_node *mapping, bool is_top,
		       struct esc_map *map);
/* The key of an entry as a path names it. */
struct esc_str esc_entry_name(struct esc_arena *arena, const struct esc_node *entry, bool is_top);
