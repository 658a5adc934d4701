/* Writes the help from the table of commands. */

#include "client/cli/common/cli.h"
#include "core/base/suggest.h"

enum {
	COLUMN = 38
};

static void end_row(struct esc_buf *buf, size_t start, const char *text) {
	size_t width = buf->len - start;
	if (width + 2 > COLUMN) {
		esc_buf_putc(buf, '\n');
		width = 0;
	}
	esc_buf_repeat(buf, ' ', COLUMN - width);
	esc_buf_printf(buf, "%s\n", text);
}

static void write_flag(struct esc_buf *buf, const struct esc_flag_spec *spec) {
	if (!spec->help)
		return;
	size_t start = buf->len;
	if (spec->letter)
		esc_buf_printf(buf, "  -%c, ", spec->letter);
	else
		esc_buf_puts(buf, "      ");
	esc_buf_printf(buf, "--%s %s", spec->name, spec->value ? spec->value : "");
	end_row(buf, start, spec->help);
}

/* How many of the words given the command starts with. `ret_next` is its word after those. */
static size_t shared_words(const struct esc_command *command, const struct esc_cli *cli,
			   struct esc_str *ret_next) {
	struct esc_str rest = esc_str_of(command->words);
	for (size_t count = 0;; count++) {
		esc_str_cut(rest, ' ', ret_next, &rest);
		if (count == cli->operand_count || !esc_str_is(*ret_next, cli->operands[count]))
			return count;
	}
}

static size_t known_words(const struct esc_command *commands, const struct esc_cli *cli) {
	size_t most = 0;
	for (struct esc_str next; commands->words; commands++)
		most = ESC_MAX(most, shared_words(commands, cli, &next));
	return most;
}

static void write_command(struct esc_buf *buf, const struct esc_command *command) {
	size_t start = buf->len;
	if (command->refusal)
		return;
	esc_buf_printf(buf, "  %s %s", command->words, command->operands);
	end_row(buf, start, command->summary);
}

/* Lists the commands whose words continue the parent's. */
static void write_subcommands(struct esc_buf *buf, const struct esc_command *commands,
			      const struct esc_command *parent) {
	for (size_t count = 0; commands->words; commands++) {
		if (!esc_str_starts(esc_str_of(commands->words), parent->words) ||
		    commands->words[strlen(parent->words)] != ' ')
			continue;
		if (count++ == 0)
			esc_buf_puts(buf, "\nCommands:\n");
		write_command(buf, commands);
	}
}

static void write_commands(struct esc_buf *buf, const struct esc_command *commands,
			   const struct esc_cli *cli) {
	esc_buf_puts(buf, "Usage: escfs COMMAND [FLAGS]\n\nEnvironments of configuration and "
			  "secrets, as files.\n\nCommands:\n");
	size_t known = known_words(commands, cli);
	for (struct esc_str next; commands->words; commands++)
		if (shared_words(commands, cli, &next) == known)
			write_command(buf, commands);
}

void esc_help_write(struct esc_buf *buf, const struct esc_command *commands,
		    const struct esc_cli *cli) {
	const struct esc_command *command = cli->command;
	if (command) {
		esc_buf_printf(buf, "Usage: escfs %s [FLAGS] %s\n\n%s.\n", command->words,
			       command->operands, command->summary);
		write_subcommands(buf, commands, command);
	} else {
		write_commands(buf, commands, cli);
	}
	esc_buf_puts(buf, "\nFlags:\n");
	for (size_t i = 0; esc_args_flag(command, i) != &esc_flag_version; i++)
		write_flag(buf, esc_args_flag(command, i));
	if (command) {
		esc_buf_printf(buf, "\nSee %s.\n", command->page);
		return;
	}
	write_flag(buf, &esc_flag_version);
	esc_buf_puts(
		buf,
		"\nREF is ORG/PROJECT/ENV, with an optional @TAG or @REVISION. See escfs(1).\n");
}

int esc_help_unknown(const struct esc_command *commands, struct esc_cli *cli, struct esc_err *err) {
	size_t known = known_words(commands, cli);
	esc_err_clear(err); /* no flag can be judged without its command */
	if (known == cli->operand_count) {
		esc_help_write(&cli->diagnostics, commands, cli);
		esc_buf_putc(&cli->diagnostics, '\n');
		return esc_fail(err, ESC_USAGE, "a command is missing");
	}
	struct esc_suggestion near = { .typed = esc_str_of(cli->operands[known]) };
	for (struct esc_str next; commands->words; commands++)
		if (shared_words(commands, cli, &next) == known)
			esc_suggestion_offer(&near, next);
	return esc_fail(err, ESC_USAGE, "unknown command %s%s", ESC_QUOTE(near.typed),
			near.best.ptr ? ESC_HINT(&near) : "; `escfs --help` lists them");
}
