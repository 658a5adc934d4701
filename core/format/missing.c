/* Explains a path that leads to no value. */
#include "core/format/lookup.h"

#include "core/base/suggest.h"
#include "core/lang/edit/edit.h"

static struct esc_quoted quote_path(struct esc_path path) {
	ESC_BUF(text);
	esc_path_write(&text, path);
	return esc_quote(esc_buf_str(&text));
}

/* Splits keys at slashes, for a user who wrote the path as in a mount, such as db/password. */
static struct esc_path split_at_slashes(struct esc_path path, struct esc_arena *arena) {
	struct esc_step *steps = NULL;
	size_t count = 0;
	for (size_t i = 0; i < path.count; i++) {
		struct esc_step step = path.steps[i];
		struct esc_str rest = step.key;
		for (bool more = true; more;) {
			more = step.key.ptr && esc_str_cut(rest, '/', &step.key, &rest);
			ESC_APPEND(arena, steps, count, step);
		}
	}
	return arena->exhausted ? path : (struct esc_path){ steps, count };
}

/* Whether the path exists and may be suggested. The keys within a secret are secret too. */
static bool has_public_path(const struct esc_value *root, struct esc_path path) {
	bool is_secret = false;
	return root && path.count &&
	       esc_path_lookup(root, (struct esc_path){ path.steps, path.count - 1 }, &is_secret) &&
	       !is_secret && esc_path_lookup(root, path, &is_secret);
}

int esc_fail_missing(const struct esc_value *root, struct esc_path path, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_path found = path, split = split_at_slashes(path, &arena);
	if (split.count > path.count && has_public_path(root, split))
		return esc_fail(err, -ENOENT, "there is no value at %s; did you mean %s?",
				quote_path(path).text, quote_path(split).text);
	const struct esc_value *parent = NULL;
	bool is_secret = false;
	while (root && !parent && found.count) {
		found.count--;
		parent = esc_path_lookup(root, found, &is_secret);
	}
	struct esc_suggestion near = { .typed =
					       parent ? path.steps[found.count].key : ESC_STR("") };
	bool offers_keys = parent && parent->kind == ESC_OBJECT && near.typed.ptr && !is_secret &&
			   !(parent->flags & ESC_SECRET_KEYS);
	for (size_t i = 0; offers_keys && i < parent->count; i++)
		esc_suggestion_offer(&near, parent->members[i].key);
	if (parent && esc_value_is_scalar(parent))
		return esc_fail(err, -ENOENT, "there is no value at %s: %s is %s",
				quote_path(path).text, quote_path(found).text,
				esc_kind_name(parent->kind));
	return esc_fail(err, -ENOENT, "there is no value at %s%s", quote_path(path).text,
			ESC_HINT(&near));
}

int esc_fail_undefined(struct esc_arena *arena, struct esc_str definition, struct esc_path path,
		       struct esc_err *err) {
	struct esc_yaml_doc doc;
	(void)esc_yaml_doc_read(arena, definition, &doc, &(struct esc_err){ 0 });
	struct esc_path found = path, split = split_at_slashes(path, arena);
	if (split.count > path.count && esc_yaml_doc_find(&doc, split))
		return esc_fail(err, -ENOENT, "the definition has nothing at %s; did you mean %s?",
				quote_path(path).text, quote_path(split).text);
	const struct esc_node *parent = NULL;
	while (!parent && found.count) {
		found.count--;
		parent = esc_yaml_doc_find(&doc, found);
	}
	struct esc_suggestion near = { .typed = path.steps[found.count].key };
	if (parent && parent->kind == ESC_OBJECT && near.typed.ptr)
		for (const struct esc_node *child = parent->first; child; child = child->next)
			esc_suggestion_offer(&near, child->key->text);
	return esc_fail(err, -ENOENT, "the definition has nothing at %s%s", quote_path(path).text,
			ESC_HINT(&near));
}
