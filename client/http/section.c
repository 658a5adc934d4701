#include "client/http/section.h"

#include <stdlib.h>

#include "core/base/duration.h"
#include "core/base/suggest.h"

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

const char *esc_variable(const char *name) {
	const char *value = name ? getenv(name) : NULL;
	return value && value[0] ? value : NULL;
}
