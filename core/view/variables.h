/* The variables that an environment gives a process. */
#pragma once

#include "core/lang/value.h"

struct esc_variable {
	struct esc_str name;
	struct esc_str text; /* of a file, its contents, until the caller puts a path here */
	bool is_file, is_secret;
};

struct esc_variables {
	struct esc_variable *items;
	size_t count;
};

/* The members of `environmentVariables` and then of `files`, each in byte order, but for arrays and
 * objects. A name that is in both is the file's. Check the arena afterwards. */
struct esc_variables esc_variables_of(struct esc_arena *arena, const struct esc_value *root);

static inline const char *esc_variable_section(bool is_file) {
	return is_file ? "files" : "environmentVariables";
}
