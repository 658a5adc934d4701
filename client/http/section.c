#include "client/http/section.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/suggest.h"
#include "core/model/name.h"

void esc_section_read(const struct esc_node *section, const char *const *names, size_t count,
		      const struct esc_node **ret_nodes, struct esc_diagnostics *diagnostics) {
	for (size_t i = 0; i < count; i++)
		ret_nodes[i] = NULL;
	if (section->kind != ESC_OBJECT) {
		if (section->kind != ESC_NULL)
			esc_error(diagnostics, &section->place, "this setting must be a mapping");
		return;
	}
	for (const struct esc_node *node = section->first; node; node = node->next) {
		struct esc_suggestion near = { .typed = node->key->text };
		size_t i = 0;
		for (; i < count && !esc_str_is(near.typed, names[i]); i++)
			esc_suggestion_offer(&near, esc_str_of(names[i]));
		if (i == count)
			esc_error(diagnostics, &node->key->place, "unknown setting %s%s",
				  ESC_QUOTE(near.typed), ESC_HINT(&near));
		else if (ret_nodes[i])
			esc_error(diagnostics, &node->key->place, "%s is set twice", names[i]);
		else
			ret_nodes[i] = node;
	}
}

const char *esc_section_text(const struct esc_node *node, struct esc_diagnostics *diagnostics) {
	if (!node)
		return NULL;
	if (node->kind == ESC_STRING && node->text.len &&
	    !memchr(node->text.ptr, '\0', node->text.len))
		return esc_arena_copy(diagnostics->arena, node->text).ptr;
	esc_error(diagnostics, &node->place, "this setting must be a string that is not empty");
	return NULL;
}

const char *esc_section_path(const struct esc_node *node, const char *folder,
			     struct esc_diagnostics *diagnostics) {
	const char *path = esc_section_text(node, diagnostics);
	return path && path[0] != '/' && folder
		       ? esc_arena_printf(diagnostics->arena, "%s/%s", folder, path).ptr
		       : path;
}

void esc_section_duration(const struct esc_node *node, int64_t *ret,
			  struct esc_diagnostics *diagnostics) {
	if (node && (node->kind != ESC_STRING || !esc_duration_parse(node->text, ret) || !*ret))
		esc_error(diagnostics, &node->place,
			  "%.*s must be a duration above zero, such as 5s",
			  (int)node->key->text.len, node->key->text.ptr);
}

static bool is_pattern(struct esc_str rest) {
	struct esc_str part;
	for (enum esc_level level = ESC_ORG; level <= ESC_ENV; level++)
		if (esc_str_cut(rest, '/', &part, &rest) != (level < ESC_ENV) ||
		    !esc_str_is_word(part, "-_.*"))
			return false;
	return true;
}

struct esc_patterns esc_section_patterns(const struct esc_node *node,
					 struct esc_diagnostics *diagnostics) {
	struct esc_arena *arena = diagnostics->arena;
	struct esc_patterns patterns = { 0 };
	if (node && node->kind != ESC_ARRAY)
		esc_error(diagnostics, &node->place,
			  "%.*s must be a list, such as [myorg/app/prod]", (int)node->key->text.len,
			  node->key->text.ptr);
	if (!node || node->kind != ESC_ARRAY)
		return patterns;
	for (const struct esc_node *item = node->first; item; item = item->next)
		if (item->kind == ESC_STRING && is_pattern(item->text))
			ESC_APPEND(arena, patterns.items, patterns.count,
				   esc_arena_copy(arena, item->text).ptr);
		else
			esc_error(diagnostics, &item->place,
				  "an environment must be ORG/PROJECT/ENV, where * stands for any "
				  "text within a part");
	return patterns;
}

bool esc_patterns_match(struct esc_patterns patterns, const char *name) {
	for (size_t i = 0; i < patterns.count; i++)
		if (fnmatch(patterns.items[i], name, FNM_PATHNAME) == 0)
			return true;
	return false;
}

const char *esc_variable(const char *name) {
	const char *value = name ? getenv(name) : NULL;
	return value && value[0] ? value : NULL;
}

bool esc_variable_is_true(const char *name) {
	const char *value = esc_variable(name);
	return value && esc_str_is_nocase(esc_str_of(value), "true");
}
