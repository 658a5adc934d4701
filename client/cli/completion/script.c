/* escfs completion. */
#include "client/cli/common/io.h"
#include "client/cli/completion/complete.h"
#include "client/cli/completion/scripts.h"

static int print_script(struct esc_cli *cli, struct esc_err *err) {
	static const struct {
		const char *shell, *text;
	} scripts[] = {
		{ "bash", ESC_SCRIPT_BASH },
		{ "zsh", ESC_SCRIPT_ZSH },
		{ "fish", ESC_SCRIPT_FISH },
	};
	for (size_t i = 0; i < ESC_COUNT(scripts); i++)
		if (strcmp(cli->operands[0], scripts[i].shell) == 0)
			return esc_print(esc_str_of(scripts[i].text), err);
	return esc_fail(err, ESC_USAGE, "unknown shell %s; use bash, zsh or fish",
			ESC_QUOTE_TEXT(cli->operands[0]));
}

const struct esc_command esc_completion_commands[] = {
	{ .words = "completion",
	  .operands = "bash|zsh|fish",
	  .summary = "Print a shell's completion script",
	  .run = print_script },
	{ 0 },
};
