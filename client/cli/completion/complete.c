#include "client/cli/completion/complete.h"

#include "client/cli/common/io.h"
#include "client/cli/completion/scripts.h"

/* Ends the unfinished word, so that it names no command and the parser shows what it is. */
#define CURSOR "\x01"

static void offer_next_word(struct esc_candidates *candidates, const char *words, const char *start,
			    const char *summary) {
	struct esc_str word, rest;
	if (!words || !esc_str_starts(esc_str_of(words), start))
		return;
	bool is_group = esc_str_cut(esc_str_of(words + strlen(start)), ' ', &word, &rest);
	esc_candidates_offer(candidates, word, is_group ? "" : summary);
}

static void offer_commands(struct esc_candidates *candidates, const struct esc_command *commands) {
	struct esc_cli *cli = candidates->cli;
	ESC_BUF(words);
	if (cli->command)
		esc_buf_printf(&words, "%s ", cli->command->words);
	for (size_t i = 0; i + 1 < cli->operand_count; i++)
		esc_buf_printf(&words, "%s ", cli->operands[i]);
	const char *start = esc_buf_to_arena(&words, &cli->arena).ptr;
	for (; commands->words; commands++) {
		if (commands->refusal)
			continue;
		offer_next_word(candidates, commands->words, start, commands->summary);
		offer_next_word(candidates, commands->alias, start, commands->summary);
	}
}

static void offer_flags(struct esc_candidates *candidates) {
	struct esc_cli *cli = candidates->cli;
	const struct esc_flag_spec *spec;
	for (size_t n = 0; (spec = esc_args_flag(cli->command, n)); n++)
		if (spec->help)
			esc_candidates_offer(candidates,
					     esc_arena_printf(&cli->arena, "--%s", spec->name),
					     spec->help);
}

/* What the synopsis calls an operand, without brackets and dots. Empty past the last. */
static struct esc_str placeholder_of(const struct esc_command *command, size_t index) {
	struct esc_str rest = esc_str_of(index < esc_command_arity(command).max ? command->operands
										: ""),
		       found = ESC_STR("");
	for (size_t at = 0; at <= index && rest.len;) {
		struct esc_str word;
		esc_str_cut(rest, ' ', &word, &rest);
		while (esc_str_starts(word, "["))
			word = esc_str_from(word, 1);
		while (word.len && esc_is_one_of(word.ptr[word.len - 1], "]."))
			word.len--;
		if (word.len && word.ptr[0] != '-') {
			found = word;
			at++;
		}
	}
	return found;
}

static void gather(struct esc_candidates *candidates, const struct esc_command *commands,
		   struct esc_str marked) {
	struct esc_cli *cli = candidates->cli;
	struct esc_str word = candidates->typed;
	const struct esc_given_flag *flag =
		cli->flag_count ? &cli->flags[cli->flag_count - 1] : NULL;
	if (flag && flag->spec->value && strstr(flag->value, CURSOR)) {
		size_t start = marked.len - ESC_MIN(strlen(flag->value), marked.len);
		candidates->kept = esc_str_slice(word, 0, start);
		candidates->typed = esc_str_from(word, start);
		cli->flag_count--;
		esc_candidates_expand(
			candidates,
			esc_str_of(flag->spec->choices ? flag->spec->choices : flag->spec->value));
	} else if (cli->operand_count && cli->operands[cli->operand_count - 1] == marked.ptr) {
		offer_commands(candidates, commands);
		if (cli->command && !cli->command->refusal)
			esc_candidates_expand(candidates,
					      placeholder_of(cli->command, cli->operand_count - 1));
	} else {
		offer_flags(candidates);
	}
}

int esc_complete(const struct esc_command *commands, char **words, struct esc_cli *cli,
		 struct esc_err *err) {
	char **last = words;
	if (!*last)
		return esc_fail(err, ESC_USAGE, "there is no word to complete");
	while (last[1])
		last++;
	ESC_AUTO(esc_candidates_done)
	struct esc_candidates candidates = {
		.cli = cli, .kept = ESC_STR(""), .typed = esc_str_of(*last), .kind = "words"
	};
	struct esc_str marked = esc_arena_printf(&cli->arena, "%s" CURSOR, *last);
	*last = (char *)marked.ptr;
	if (esc_args_parse(commands, words, cli, &(struct esc_err){ 0 }) == -ENOMEM ||
	    cli->arena.exhausted)
		return esc_fail_memory(err);
	gather(&candidates, commands, marked);
	int rc = esc_printf(err, "%s\n", candidates.kind);
	return rc < 0 ? rc : esc_print_buf(&candidates.lines, err);
}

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
