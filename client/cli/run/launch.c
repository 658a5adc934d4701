/* Makes a command's variables, arguments and mask from an environment's values. */
#include "client/cli/run/run.h"

#include <unistd.h>

#include "core/format/argument.h"
#include "core/format/dialect.h"

void esc_launch_begin(struct esc_launch *launch) {
	launch->mask.arena = launch->arena;
	struct esc_variables variables = esc_variables_of(launch->arena, launch->root);
	for (size_t i = 0; i < variables.count; i++)
		if (variables.items[i].is_secret)
			esc_mask_add(&launch->mask, variables.items[i].text);
	launch->variables = variables;
}

/* Takes `NAME=text`. Of two with one name, the first stays. */
static void add_variable(struct esc_launch *launch, const char *entry) {
	struct esc_str name = { entry, strcspn(entry, "=") };
	if (esc_map_get(&launch->names, name))
		return;
	if (esc_map_put(&launch->names, name, (void *)entry) < 0)
		launch->arena->exhausted = true;
	ESC_APPEND(launch->arena, launch->child.variables, launch->variable_count, entry);
}

static int set_variables(struct esc_launch *launch, struct esc_err *err) {
	ESC_BUF(rendered);
	int rc = esc_dialect_render(&esc_dialect_process, launch->variables, &rendered, err);
	if (rc < 0)
		return rc;
	struct esc_str entries = esc_buf_to_arena(&rendered, launch->arena);
	for (size_t at = 0; at < entries.len; at += strlen(entries.ptr + at) + 1)
		add_variable(launch, entries.ptr + at);
	for (char **entry = environ; *entry; entry++)
		add_variable(launch, *entry);
	ESC_APPEND(launch->arena, launch->child.variables, launch->variable_count, NULL);
	return 0;
}

static int set_arguments(struct esc_launch *launch, const char **words, size_t count,
			 struct esc_err *err) {
	const struct esc_expansion expansion = { .arena = launch->arena,
						 .root = launch->root,
						 .variables = &launch->names,
						 .mask = &launch->mask };
	const char **arguments = ESC_NEW(launch->arena, const char *, count + 1);
	if (!arguments)
		return esc_fail_memory(err);
	launch->child.arguments = arguments;
	arguments[0] = words[0];
	int rc = 0;
	for (size_t i = 1; rc == 0 && i < count; i++)
		rc = esc_argument_expand(&expansion, words[i], &arguments[i], err);
	return rc;
}

int esc_launch_finish(struct esc_launch *launch, const char **words, size_t count,
		      struct esc_err *err) {
	int rc = set_variables(launch, err);
	if (rc == 0)
		rc = set_arguments(launch, words, count, err);
	/* A secret that is not passed on by itself may be a part of one that is. */
	esc_mask_add_value(&launch->mask, launch->root);
	return rc == 0 && launch->arena->exhausted ? esc_fail_memory(err) : rc;
}

void esc_launch_done(struct esc_launch *launch) {
	esc_map_done(&launch->names);
}

int esc_launch_finish_mask(struct esc_mask *mask, struct esc_err *err) {
	esc_mask_finish(mask);
	if (mask->arena->exhausted)
		return esc_fail(err, -ENOMEM,
				"the secrets are too large to hide in the command's output; "
				"--interactive runs it without that");
	return 0;
}
