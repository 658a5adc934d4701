/* Parses a command line. Flags may stand anywhere before `--`. */

#include "client/cli/common/cli.h"
#include "core/base/suggest.h"

#define UNKNOWN_FLAG "unknown flag; put -- before an operand that starts with a dash"

const struct esc_flag_spec esc_flag_store = { .name = "store",
					      .value = "DIR",
					      .help = "use this store, or an address" };
const struct esc_flag_spec esc_flag_verbose = { .name = "verbose",
						.letter = 'v',
						.help = "tell each step on standard error" };
const struct esc_flag_spec esc_flag_help = { .name = "help",
					     .letter = 'h',
					     .help = "show this help" };
const struct esc_flag_spec esc_flag_version = { .name = "version", .help = "show the version" };
const struct esc_flag_spec esc_flag_draft = { .name = "draft" };
const struct esc_flag_spec esc_flag_env = {
	.name = "env", .value = "REF", .help = "the environment, in place of the first operand"
};
const struct esc_flag_spec esc_flag_envs = {
	.name = "env",
	.value = "REF",
	.help = "an environment, in place of the first operand; several are merged in order",
	.repeatable = true
};
const struct esc_flag_spec esc_flag_replace_state = {
	.name = "replace-state",
	.help = "take rotators' states as given, in place of the stored ones"
};

const char *esc_cli_value(const struct esc_cli *cli, const struct esc_flag_spec *spec,
			  const char *fallback) {
	for (size_t i = cli->flag_count; i-- > 0;)
		if (cli->flags[i].spec == spec)
			return cli->flags[i].value;
	return fallback;
}

bool esc_cli_switch(const struct esc_cli *cli, const struct esc_flag_spec *spec) {
	return strcmp(esc_cli_value(cli, spec, "false"), "true") == 0;
}

static bool starts_with_reference(const struct esc_command *command) {
	const char *synopsis = command->operands ? command->operands : "";
	return esc_str_starts(esc_str_of(synopsis + (synopsis[0] == '[')), "REF");
}

const struct esc_flag_spec *esc_args_flag(const struct esc_command *command, size_t n) {
	static const struct esc_flag_spec *const common[] = { &esc_flag_env,
							      &esc_flag_store,
							      &esc_flag_verbose,
							      &esc_flag_help,
							      &esc_flag_version,
							      &esc_flag_draft,
							      NULL };
	bool takes_env = command && starts_with_reference(command);
	size_t own = 0;
	for (; command && own < ESC_COMMAND_FLAGS_MAX && command->flags[own]; own++)
		takes_env &= command->flags[own] != &esc_flag_envs;
	return n < own ? command->flags[n] : common[n - own + !takes_env];
}

struct esc_arity esc_command_arity(const struct esc_command *command) {
	struct esc_arity arity = { 0 };
	const char *synopsis = command->operands ? command->operands : "";
	int brackets = 0;
	for (struct esc_str rest = esc_str_of(synopsis), word; rest.len;) {
		esc_str_cut(rest, ' ', &word, &rest);
		bool is_operand = false, is_required = false;
		for (size_t i = 0; i < word.len; i++) {
			brackets += (word.ptr[i] == '[') - (word.ptr[i] == ']');
			is_operand |= esc_is_alpha(word.ptr[i]);
			is_required |= esc_is_alpha(word.ptr[i]) && !brackets;
		}
		arity.min += is_required;
		arity.max += is_operand;
	}
	if (strstr(synopsis, "...") || command->has_secret_operand)
		arity.max = SIZE_MAX;
	return arity;
}

/* `typed` is "--name" or "-n". */
static int find_flag(const struct esc_command *command, struct esc_str typed,
		     const struct esc_flag_spec **ret, struct esc_err *err) {
	bool is_long = typed.ptr[1] == '-';
	struct esc_suggestion near = { .typed = esc_str_from(typed, 2) };
	for (size_t n = 0; (*ret = esc_args_flag(command, n)); n++) {
		if (is_long ? esc_str_is(near.typed, (*ret)->name) : (*ret)->letter == typed.ptr[1])
			return 0;
		if (is_long && (*ret)->help)
			esc_suggestion_offer(&near, esc_str_of((*ret)->name));
	}
	if (command && esc_command_arity(command).max == SIZE_MAX &&
	    !near.best.ptr) /* it may be a secret value */
		return esc_fail(err, ESC_USAGE, UNKNOWN_FLAG);
	return esc_fail(err, ESC_USAGE, "unknown flag %s%s", ESC_QUOTE(typed), ESC_HINT(&near));
}

/* Moves past the flag's value if that is a separate argument. */
static int read_flag(struct esc_cli *cli, char ***arg, struct esc_err *err) {
	const char *text = **arg;
	struct esc_str typed = { text, text[1] == '-' ? strcspn(text, "=") : 2 };
	const char *attached = text[typed.len] ? text + typed.len + (text[typed.len] == '=') : NULL;
	const struct esc_flag_spec *spec;
	int rc = find_flag(cli->command, typed, &spec, err);
	if (rc < 0)
		return rc;

	const char *value = attached;
	if (!spec->value)
		value = attached ? attached : "true";
	else if (!attached && (*arg)[1])
		value = *++*arg;
	if (!value)
		return esc_fail(err, ESC_USAGE, "the flag --%s needs a value", spec->name);
	if (!spec->value && spec != &esc_flag_draft && strcmp(value, "true") != 0 &&
	    strcmp(value, "false") != 0)
		return esc_fail(err, ESC_USAGE, "the flag --%s takes no value but true or false",
				spec->name);
	bool is_repeated = spec->value && !spec->repeatable && esc_cli_value(cli, spec, NULL);
	cli->flags[cli->flag_count++] = (struct esc_given_flag){ .spec = spec,
								 .value = value,
								 .position = cli->operand_count };
	if (is_repeated)
		return esc_fail(err, ESC_USAGE, "the flag --%s takes one value, and is given twice",
				spec->name);
	return 0;
}

/* Sorts the arguments into flags and words, as cli->command would. Returns the first error. */
static int split(char **argv, struct esc_cli *cli, size_t *ret_before_dashes, struct esc_err *err) {
	*ret_before_dashes = SIZE_MAX;
	cli->flag_count = cli->operand_count = 0;
	int first = 0;
	bool flags_allowed = true;
	for (char **arg = argv; *arg; arg++) {
		if (!flags_allowed || (*arg)[0] != '-' || !(*arg)[1]) {
			cli->operands[cli->operand_count++] = *arg;
		} else if (strcmp(*arg, "--") == 0) {
			flags_allowed = false;
			*ret_before_dashes = cli->operand_count;
		} else {
			int rc = read_flag(cli, &arg, first ? &(struct esc_err){ 0 } : err);
			first = first ? first : rc;
		}
	}
	return first;
}

/* How many leading operands match `words`; 0 unless all of the words match. */
static size_t count_words(const struct esc_cli *cli, const char *words) {
	size_t count = 0;
	for (struct esc_str rest = esc_str_of(words ? words : ""), word; rest.len; count++) {
		esc_str_cut(rest, ' ', &word, &rest);
		if (count == cli->operand_count || !esc_str_is(word, cli->operands[count]))
			return 0;
	}
	return count;
}

static int check_operands(const struct esc_cli *cli, struct esc_err *err) {
	struct esc_arity arity = esc_command_arity(cli->command);
	size_t least = arity.min, most = arity.max;
	if (cli->command->counts_own_operands ||
	    (cli->operand_count >= least && cli->operand_count <= most))
		return 0;
	if (most == SIZE_MAX)
		return esc_fail(err, ESC_USAGE, "requires at least %zu arg(s), received %zu", least,
				cli->operand_count);
	if (least == most)
		return esc_fail(err, ESC_USAGE, "accepts %zu arg(s), received %zu", least,
				cli->operand_count);
	return esc_fail(err, ESC_USAGE, "accepts between %zu and %zu arg(s), received %zu", least,
			most, cli->operand_count);
}

/* In `escfs run REF grep -v x`, taking the -v would silently run another command. */
static int check_verbose(const struct esc_cli *cli, size_t words, struct esc_err *err) {
	if (!strstr(cli->command->operands, "-- COMMAND"))
		return 0;
	for (size_t i = 0; i < cli->flag_count; i++)
		if (cli->flags[i].spec == &esc_flag_verbose && cli->flags[i].position > words + 1)
			return esc_fail(err, ESC_USAGE, UNKNOWN_FLAG);
	return 0;
}

int esc_args_parse(const struct esc_command *commands, char **argv, struct esc_cli *cli,
		   struct esc_err *err) {
	size_t count = 0;
	while (argv[count])
		count++;
	cli->operands = ESC_NEW(&cli->arena, const char *, count);
	cli->flags = ESC_NEW(&cli->arena, struct esc_given_flag, count);
	if (!cli->operands || !cli->flags)
		return esc_fail_memory(err);

	/* Whether a flag takes a value depends on the command, so read the line as each would. */
	const struct esc_command *best = NULL;
	size_t words = 0, before_dashes;
	for (; commands->words; commands++) {
		cli->command = commands;
		(void)split(argv, cli, &before_dashes, &(struct esc_err){ 0 });
		size_t matched = ESC_MAX(count_words(cli, cli->command->words),
					 count_words(cli, cli->command->alias));
		if (matched > words) {
			best = cli->command;
			words = matched;
		}
	}
	cli->command = best;
	int rc = split(argv, cli, &before_dashes, err);
	const char *env =
		esc_cli_value(cli, &esc_flag_env, esc_cli_value(cli, &esc_flag_envs, NULL));
	cli->starts_with_dashes = !env && before_dashes <= words;
	if (env)
		cli->operands[--words] = env;
	cli->operands += words;
	cli->operand_count -= words;
	if (rc < 0 || !best || best->refusal)
		return rc;
	rc = check_verbose(cli, words, err);
	return rc < 0 ? rc : check_operands(cli, err);
}

bool esc_cli_next_env(struct esc_cli *cli, size_t *cursor) {
	if (!esc_cli_value(cli, &esc_flag_envs, NULL))
		return (*cursor)++ == 0;
	while (*cursor < cli->flag_count) {
		const struct esc_given_flag *flag = &cli->flags[(*cursor)++];
		if (flag->spec == &esc_flag_envs) {
			cli->operands[0] = flag->value;
			return true;
		}
	}
	return false;
}
