/* escfs run. */
#include <unistd.h>

#include "client/cli/show/child.h"
#include "client/cli/show/commands.h"
#include "client/cli/show/files.h"
#include "client/cli/show/open.h"
#include "core/view/argument.h"
#include "core/view/dialect.h"

static const struct esc_flag_spec interactive_flag = {
	"interactive", 'i', NULL, "leave the command the terminal, and hide no secret in its output"
};

struct launch {
	struct esc_arena *arena;
	const struct esc_value *root;
	struct esc_child child;
	size_t variable_count;
	struct esc_map names; /* of the child's variables */
	struct esc_arena mask_arena;
	struct esc_mask mask;
	struct esc_private_dir dir;
};

static void launch_done(struct launch *launch) {
	esc_private_dir_done(&launch->dir);
	esc_map_done(&launch->names);
	esc_arena_done(&launch->mask_arena);
}

/* Takes `NAME=text`. Of two with one name, the first stays. */
static void add_variable(struct launch *launch, const char *entry) {
	struct esc_str name = { entry, strcspn(entry, "=") };
	if (esc_map_get(&launch->names, name))
		return;
	if (esc_map_put(&launch->names, name, (void *)entry) < 0)
		launch->arena->exhausted = true;
	ESC_APPEND(launch->arena, launch->child.variables, launch->variable_count, entry);
}

static int set_variables(struct launch *launch, struct esc_err *err) {
	struct esc_variables variables = esc_variables_of(launch->arena, launch->root);
	for (size_t i = 0; i < variables.count; i++)
		if (variables.items[i].is_secret)
			esc_mask_add(&launch->mask, variables.items[i].text);
	ESC_BUF(rendered);
	int rc = esc_files_write(&launch->dir, variables, launch->arena, err);
	if (rc == 0)
		rc = esc_dialect_render(&esc_dialect_process, variables, &rendered, err);
	if (rc < 0)
		return rc;
	struct esc_str entries = esc_buf_keep(&rendered, launch->arena);
	for (size_t at = 0; at < entries.len; at += strlen(entries.ptr + at) + 1)
		add_variable(launch, entries.ptr + at);
	for (char **entry = environ; *entry; entry++)
		add_variable(launch, *entry);
	ESC_APPEND(launch->arena, launch->child.variables, launch->variable_count, NULL);
	return 0;
}

static int set_arguments(struct launch *launch, const char **words, size_t count,
			 struct esc_err *err) {
	const struct esc_expansion expansion = { launch->arena, launch->root, &launch->names,
						 &launch->mask };
	const char **arguments = ESC_NEW(launch->arena, const char *, count + 1);
	if (!arguments)
		return esc_fail_memory(err);
	launch->child.arguments = arguments;
	arguments[0] = words[0];
	int rc = 0;
	for (size_t i = 1; rc == 0 && i < count; i++)
		rc = esc_argument_expand(&expansion, words[i], &arguments[i], err);
	return rc == 0 && launch->arena->exhausted ? esc_fail_memory(err) : rc;
}

static int set_mask(struct launch *launch, struct esc_err *err) {
	/* A secret that is not passed on by itself may be a part of one that is. */
	esc_mask_add_value(&launch->mask, launch->root);
	esc_mask_finish(&launch->mask);
	launch->child.mask = &launch->mask;
	if (launch->mask_arena.exhausted)
		return esc_fail(err, -ENOMEM,
				"the secrets are too large to hide in the command's output; "
				"--interactive runs it without that");
	return 0;
}

static int run(struct esc_cli *cli, struct esc_err *err) {
	if (cli->operand_count < 2)
		return esc_fail(err, ESC_USAGE, "no %s specified; write: escfs run REF -- COMMAND",
				cli->operand_count ? "command" : "environment");
	ESC_AUTO(launch_done) struct launch launch = { &cli->arena };
	launch.mask.arena = &launch.mask_arena;
	int rc = esc_child_find(cli->operands[1], &cli->arena, &launch.child.path, err);
	if (rc == 0)
		rc = esc_open_values(cli, (struct esc_path){ 0 }, &launch.root, err);
	if (rc == 0)
		rc = set_variables(&launch, err);
	if (rc == 0)
		rc = set_arguments(&launch, cli->operands + 1, cli->operand_count - 1, err);
	if (rc == 0 && !esc_cli_switch(cli, &interactive_flag))
		rc = set_mask(&launch, err);
	return rc != 0 ? rc : esc_child_run(&launch.child, &cli->status, err);
}

const struct esc_command esc_command_run = {
	"run",
	"env run",
	"REF -- COMMAND [ARG...]",
	"Run a command with an environment's variables and files",
	0,
	SIZE_MAX,
	run,
	{ &interactive_flag, &esc_flag_lifetime, &esc_flag_env },
};
