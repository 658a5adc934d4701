#include "core/view/variables.h"

static const struct esc_value *section_of(const struct esc_value *root, bool is_file) {
	const struct esc_value *section =
		esc_value_member(root, esc_str_of(esc_variable_section(is_file)));
	return section && section->kind == ESC_OBJECT ? section : &esc_empty_object;
}

static bool counts(const struct esc_value *value) {
	return value && !esc_value_is_container(value);
}

static void add_section(struct esc_arena *arena, const struct esc_value *root, bool is_file,
			struct esc_variables *variables) {
	const struct esc_value *section = section_of(root, is_file);
	const struct esc_value *winners = is_file ? NULL : section_of(root, true);
	for (size_t i = 0; i < section->count; i++) {
		struct esc_str name = section->members[i].key;
		const struct esc_value *value = section->members[i].value;
		if (!counts(value) || counts(esc_value_member(winners, name)))
			continue;
		struct esc_variable variable = {
			name,
			value->kind == ESC_UNKNOWN ? ESC_STR(ESC_UNKNOWN_TEXT) : value->text,
			is_file,
			(root->flags | section->flags | value->flags) & ESC_SECRET,
		};
		ESC_APPEND(arena, variables->items, variables->count, variable);
	}
}

struct esc_variables esc_variables_of(struct esc_arena *arena, const struct esc_value *root) {
	struct esc_variables variables = { 0 };
	add_section(arena, root, false, &variables);
	add_section(arena, root, true, &variables);
	return variables;
}
