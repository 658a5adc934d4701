#include "core/format/variables.h"

static const struct esc_value *section_of(const struct esc_value *root, bool is_file) {
	const struct esc_value *section =
		esc_value_member(root, esc_str_of(esc_variable_section(is_file)));
	return section && section->kind == ESC_OBJECT ? section : &esc_empty_object;
}

static bool counts(const struct esc_value *value) {
	return value && !esc_value_is_container(value);
}

static struct esc_str foreign_import_of(const struct esc_value *value) {
	if (!(value->flags & ESC_FOREIGN))
		return ESC_STR("");
	const struct esc_text *source = value->place ? value->place->source : NULL;
	return source && source->name.len ? source->name : ESC_STR(ESC_UNKNOWN_TEXT);
}

/* `shared` has what all the members have in common. Those that `winners` has too are left out. */
static void add_members(struct esc_arena *arena, const struct esc_value *object,
			struct esc_variable shared, const struct esc_value *winners,
			struct esc_variables *variables) {
	for (size_t i = 0; i < object->count; i++) {
		struct esc_str name = object->members[i].key;
		const struct esc_value *value = object->members[i].value;
		if (!counts(value) || counts(esc_value_member(winners, name)))
			continue;
		struct esc_variable variable = {
			.name = name,
			.text = value->kind == ESC_UNKNOWN ? ESC_STR(ESC_UNKNOWN_TEXT)
							   : value->text,
			.is_file = shared.is_file,
			.is_secret =
				shared.is_secret || (object->flags | value->flags) & ESC_SECRET,
			.foreign_import = foreign_import_of(value),
		};
		ESC_APPEND(arena, variables->items, variables->count, variable);
	}
}

struct esc_variables esc_variables_of(struct esc_arena *arena, const struct esc_value *root) {
	struct esc_variables variables = { 0 };
	struct esc_variable shared = { .is_secret = root->flags & ESC_SECRET };
	add_members(arena, section_of(root, false), shared, section_of(root, true), &variables);
	shared.is_file = true;
	add_members(arena, section_of(root, true), shared, NULL, &variables);
	return variables;
}

struct esc_variables esc_variables_in(struct esc_arena *arena, const struct esc_value *object) {
	struct esc_variables variables = { 0 };
	add_members(arena, object, (struct esc_variable){ 0 }, NULL, &variables);
	return variables;
}

int esc_variables_check(struct esc_variables variables, struct esc_err *err) {
	for (size_t i = 0; i < variables.count; i++) {
		const struct esc_variable *variable = &variables.items[i];
		if (variable->foreign_import.len && esc_variable_is_unsafe(variable->name))
			return esc_fail(err, -EINVAL,
					"the variable %s can make a program run other code, and "
					"comes from the import %s, which belongs to neither root "
					"nor this environment's owner; to accept it, set it under "
					"%s in this environment",
					ESC_QUOTE(variable->name),
					ESC_QUOTE(variable->foreign_import),
					esc_variable_section(variable->is_file));
	}
	return 0;
}

int esc_variables_check_root(const struct esc_value *root, struct esc_err *err) {
	if (!(root->flags & ESC_HOLDS_FOREIGN))
		return 0;
	ESC_ARENA(arena);
	struct esc_variables variables = esc_variables_of(&arena, root);
	return arena.exhausted ? esc_fail_memory(err) : esc_variables_check(variables, err);
}
