#include "core/lang/parse/expr.h"

#include <stdlib.h>

const struct esc_expr *esc_expr_member(const struct esc_expr *object, struct esc_str key) {
	if (!object->count)
		return NULL;
	const struct esc_str *found =
		bsearch(&key, object->keys, object->count, sizeof(key), esc_str_order);
	return found ? &object->operands[found - object->keys] : NULL;
}

bool esc_path_environment(struct esc_arena *arena, struct esc_path path, struct esc_str *ret) {
	if (path.count < ESC_ENVIRONMENT_STEPS || !esc_str_is(path.steps[0].key, ESC_ENVIRONMENTS))
		return false;
	struct esc_str project = path.steps[1].key, name = path.steps[2].key;
	size_t len = project.len + 1 + name.len;
	char *text = project.ptr && name.ptr ? esc_arena_chars(arena, len) : NULL;
	if (!text)
		return false;
	memcpy(text, project.ptr, project.len);
	text[project.len] = '/';
	memcpy(text + project.len + 1, name.ptr, name.len);
	*ret = (struct esc_str){ text, len };
	return true;
}
