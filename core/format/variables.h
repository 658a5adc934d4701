/* The variables that an environment gives a process. A list lives in the arena and borrows its
 * texts from the value. The functions are thread-safe. */
#pragma once

#include "core/base/err.h"
#include "core/lang/value/value.h"

struct esc_variable {
	struct esc_str name;
	struct esc_str text; /* of a file, its contents, until the caller puts a path here */
	bool is_file, is_secret;
	/* The import that chose its name, if neither root nor the environment's owner owns that. */
	struct esc_str foreign_import;
};

struct esc_variables {
	struct esc_variable *items;
	size_t count;
};

/* The members of `environmentVariables` and then of `files`, each in byte order, but for arrays and
 * objects. A name that is in both is the file's. Check the arena afterwards. */
struct esc_variables esc_variables_of(struct esc_arena *arena, const struct esc_value *root);

/* The scalar members of any object, none of them a file. */
struct esc_variables esc_variables_in(struct esc_arena *arena, const struct esc_value *object);

/* -EINVAL if a variable from a foreign import is unsafe, since the import's owner could then run
 * code as whoever uses the variables. */
int esc_variables_check(struct esc_variables variables, struct esc_err *err);
/* The same for all the variables of an environment. */
int esc_variables_check_root(const struct esc_value *root, struct esc_err *err);

static inline const char *esc_variable_section(bool is_file) {
	return is_file ? "files" : "environmentVariables";
}

/* Whether the variable can make a dynamic loader, a shell or an interpreter run other code. */
bool esc_variable_is_unsafe(struct esc_str name);
