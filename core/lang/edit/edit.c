#include "core/lang/edit/edit.h"

#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/lang/edit/literal.h"
#include "core/lang/parse/parse.h"

/* How far a path leads. Its steps start at the root, so the first is a section. */
struct walk {
	struct esc_arena *arena;
	struct esc_path path;
	size_t depth;  /* steps taken */
	size_t hidden; /* 1 if the first step is a `values` that the user did not write */
	const struct esc_node *node;

	struct esc_rewrite *changes;
	size_t change_count;
};

enum {
	TOP_DEPTH = 1 /* of the mapping of `values` */
};

int esc_yaml_doc_read(struct esc_arena *arena, struct esc_str bytes, struct esc_yaml_doc *ret,
		      struct esc_err *err) {
	static const struct esc_node nothing = { .kind = ESC_OBJECT };
	struct esc_diagnostics diagnostics = { .arena = arena };
	*ret = (struct esc_yaml_doc){ .arena = arena,
				      .bytes = bytes,
				      .source = { .name = ESC_STR("definition") } };
	struct esc_yaml yaml = esc_yaml_read(&ret->source, bytes, &diagnostics);
	ret->root = yaml.documents ? yaml.documents : &nothing;
	int rc = arena->exhausted ? esc_fail_exhausted(err)
				  : esc_diagnostics_fail(&diagnostics, err);
	if (rc == 0 && ret->root->kind != ESC_OBJECT)
		return esc_fail(err, -EINVAL, "the definition is not a mapping");
	return rc;
}

struct esc_str esc_entry_name(struct esc_arena *arena, const struct esc_node *entry, bool is_top) {
	struct esc_str name = entry->key->text;
	if (!is_top)
		(void)esc_constant_string(arena, entry->key, &name);
	return name;
}

void esc_index_entries(struct esc_arena *arena, const struct esc_node *mapping, bool is_top,
		       struct esc_map *map) {
	if (!mapping || mapping->kind != ESC_OBJECT)
		return;
	for (const struct esc_node *entry = mapping->first; entry; entry = entry->next)
		if (esc_map_put(map, esc_entry_name(arena, entry, is_top), (void *)entry) < 0)
			arena->exhausted = true;
}

static bool is_named(const struct walk *walk, const struct esc_node *entry, struct esc_step step) {
	if (!entry->key || !step.key.ptr)
		return !entry->key && !step.key.ptr && entry->index == step.index;
	if (walk->depth == 0)
		return esc_str_is_nocase(entry->key->text, walk->hidden ? ESC_VALUES : ESC_IMPORTS);
	return esc_str_eq(esc_entry_name(walk->arena, entry, walk->depth == TOP_DEPTH), step.key);
}

static struct walk follow(const struct esc_yaml_doc *doc, struct esc_path path) {
	struct walk walk = { .arena = doc->arena, .node = doc->root };
	walk.hidden = !esc_path_is_in_imports(path);
	if (walk.hidden)
		ESC_APPEND(walk.arena, walk.path.steps, walk.path.count,
			   (struct esc_step){ ESC_STR(ESC_VALUES) });
	for (size_t i = 0; i < path.count; i++)
		ESC_APPEND(walk.arena, walk.path.steps, walk.path.count, path.steps[i]);

	for (; walk.depth < walk.path.count; walk.depth++) {
		const struct esc_node *found = NULL;
		for (const struct esc_node *entry = walk.node->first; entry; entry = entry->next)
			if (is_named(&walk, entry, walk.path.steps[walk.depth]))
				found = entry;
		if (!found)
			break;
		walk.node = found;
	}
	return walk;
}

static bool has_arrived(const struct walk *walk) {
	return walk->depth == walk->path.count;
}

const struct esc_node *esc_yaml_doc_find(const struct esc_yaml_doc *doc, struct esc_path path) {
	struct walk walk = follow(doc, path);
	return has_arrived(&walk) ? walk.node : NULL;
}

bool esc_yaml_doc_has_imports(const struct esc_yaml_doc *doc) {
	const struct esc_node *imports = esc_yaml_doc_find(
		doc, (struct esc_path){ &(struct esc_step){ ESC_STR(ESC_IMPORTS) }, 1 });
	return imports && imports->first;
}

static int fail_at(const struct walk *walk, size_t depth, const char *problem,
		   struct esc_err *err) {
	ESC_BUF(path);
	for (size_t i = walk->hidden; i <= depth; i++)
		esc_step_write(&path, walk->path.steps[i]);
	return esc_fail(err, -EINVAL, "%s: %s", ESC_QUOTE(esc_buf_str(&path)), problem);
}

/* Whether the next step could be made in the node that was reached. */
static int check_step(const struct walk *walk, size_t indexes, struct esc_err *err) {
	struct esc_step step = walk->path.steps[walk->depth];
	const char *problem = NULL;
	if (!esc_node_is_collection(walk->node))
		problem = "expected an array or an object";
	else if (walk->node->kind == ESC_OBJECT)
		problem = step.key.ptr ? NULL : "key for a map must be a string";
	else if (step.key.ptr)
		problem = "key for an array must be an int";
	else if (step.index >= indexes)
		problem = "array index out of range";
	return problem ? fail_at(walk, walk->depth, problem, err) : 0;
}

/* Wraps the value in the mappings and lists that the rest of the path needs. */
static int wrap(const struct walk *walk, const struct esc_node **value, struct esc_err *err) {
	if (walk->path.count > ESC_NESTING_MAX)
		return esc_fail(err, -EINVAL, "the path is deeper than the limit of %d levels",
				ESC_NESTING_MAX);
	for (size_t depth = walk->path.count; depth-- > walk->depth;) {
		struct esc_str key = walk->path.steps[depth].key;
		if (!key.ptr && depth > walk->depth && walk->path.steps[depth].index)
			return fail_at(walk, depth, "array index out of range", err);
		if (!esc_utf8_is_valid(key))
			return fail_at(walk, depth, "a key must be valid UTF-8", err);
		struct esc_node_builder outer = {
			.arena = walk->arena, .node = { .kind = key.ptr ? ESC_OBJECT : ESC_ARRAY }
		};
		struct esc_str spelt =
			depth > TOP_DEPTH ? esc_literal_escape(walk->arena, key) : key;
		esc_node_builder_add(
			&outer, key.ptr ? esc_node_scalar(walk->arena, ESC_STRING, spelt) : NULL,
			*value);
		*value = esc_node_builder_finish(&outer);
	}
	return 0;
}

static void plan(struct walk *walk, struct esc_rewrite change) {
	ESC_APPEND(walk->arena, walk->changes, walk->change_count, change);
}

/* Replaces the innermost node that differs, so that a new secret keeps the old one's lines and
 * comments. */
static void plan_replace(struct walk *walk, const struct esc_node *old,
			 const struct esc_node *new) {
	while (old->kind == ESC_OBJECT && new->kind == ESC_OBJECT && old->count == 1 &&
	       new->count == 1 && esc_node_eq(old->first->key, new->first->key)) {
		old = old->first;
		new = new->first;
	}
	if (!esc_node_eq(old, new) || old->is_respelled)
		plan(walk,
		     (struct esc_rewrite){ .kind = ESC_NODE_REPLACE, .node = old, .with = new });
}

static bool is_plain_mapping(const struct esc_node *node) {
	return node->kind == ESC_OBJECT && !esc_node_is_call(node);
}

static void plan_merge(struct walk *walk, const struct esc_node *old, const struct esc_node *new,
		       bool is_top) {
	if (!is_plain_mapping(old) || !is_plain_mapping(new)) {
		plan_replace(walk, old, new);
		return;
	}
	ESC_AUTO(esc_map_done) struct esc_map unmatched = { 0 };
	esc_index_entries(walk->arena, new, is_top, &unmatched);
	for (const struct esc_node *entry = old->first; entry; entry = entry->next) {
		struct esc_str name = esc_entry_name(walk->arena, entry, is_top);
		const struct esc_node *match = esc_map_get(&unmatched, name);
		if (match) {
			plan_merge(walk, entry, match, false);
			esc_map_remove(&unmatched, name);
		}
	}
	struct esc_node_builder more = { .arena = walk->arena, .node = { .kind = ESC_OBJECT } };
	for (const struct esc_node *entry = new->first; entry; entry = entry->next)
		if (esc_map_get(&unmatched, esc_entry_name(walk->arena, entry, is_top)))
			esc_node_builder_add(&more, entry->key, entry);
	if (more.node.count)
		plan(walk, (struct esc_rewrite){ .kind = ESC_NODE_EXTEND,
						 .node = old,
						 .with = esc_node_builder_finish(&more) });
}

static int plan_extend(struct walk *walk, const struct esc_node *value, struct esc_err *err) {
	int rc = check_step(walk, walk->node->count + 1, err);
	if (rc == 0)
		rc = wrap(walk, &value, err);
	if (rc == 0)
		plan(walk, (struct esc_rewrite){
				   .kind = ESC_NODE_EXTEND, .node = walk->node, .with = value });
	return rc;
}

static int put(const struct esc_yaml_doc *doc, struct esc_path path, const struct esc_node *value,
	       bool merge, struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	struct walk walk = follow(doc, path);
	int rc = 0;
	if (doc->arena->exhausted)
		return esc_fail_exhausted(err);
	if (!has_arrived(&walk))
		rc = plan_extend(&walk, value, err);
	else if (merge)
		plan_merge(&walk, walk.node, value, walk.depth == TOP_DEPTH);
	else
		plan_replace(&walk, walk.node, value);
	return rc < 0 ? rc : esc_rewrite(doc, walk.changes, walk.change_count, arena, ret, err);
}

int esc_yaml_doc_set(const struct esc_yaml_doc *doc, struct esc_path path,
		     const struct esc_node *value, struct esc_arena *arena, struct esc_str *ret,
		     struct esc_err *err) {
	return put(doc, path, value, false, arena, ret, err);
}

int esc_yaml_doc_merge(const struct esc_yaml_doc *doc, struct esc_path path,
		       const struct esc_node *value, struct esc_arena *arena, struct esc_str *ret,
		       struct esc_err *err) {
	return put(doc, path, value, true, arena, ret, err);
}

int esc_yaml_doc_remove(const struct esc_yaml_doc *doc, struct esc_path path,
			struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	struct walk walk = follow(doc, path);
	if (doc->arena->exhausted)
		return esc_fail_exhausted(err);
	if (!has_arrived(&walk))
		return check_step(&walk, walk.node->count, err);
	int rc = esc_rewrite(doc,
			     &(struct esc_rewrite){ .kind = ESC_NODE_REMOVE, .node = walk.node }, 1,
			     arena, ret, err);
	return rc < 0 ? rc : 1;
}
