/* The table of commands, the parsed command line that a command is given, and the help. Strings
 * are borrowed from argv or live in the command's arena. Only the main thread uses these. */
#pragma once

#include "core/base/buf.h"
#include "core/base/err.h"

enum {
	ESC_COMMAND_FLAGS_MAX = 16
};

struct esc_flag_spec {
	const char *name;
	char letter;         /* or 0 */
	const char *value;   /* what the help calls it; NULL for a switch */
	const char *help;    /* NULL hides the flag */
	const char *choices; /* the values to complete, as "a|b"; may be NULL */
	bool repeatable;     /* the command reads every value; any other flag is refused twice */
};

struct esc_cli;

/* A row of a table of commands, which ends with { 0 }. main.c lists the tables. */
struct esc_command {
	const char *words, *alias;
	/* The synopsis, which also sets how many are accepted: "REF [PATH]...". May be left out. */
	const char *operands;
	const char *summary;
	int (*run)(struct esc_cli *cli, struct esc_err *err);
	const struct esc_flag_spec *flags[ESC_COMMAND_FLAGS_MAX];
	const void *data; /* for a `run` that several rows share */
	/* The parser sets no upper limit, and so never quotes an operand that starts with a dash.
	 */
	bool has_secret_operand;
	bool counts_own_operands; /* `run` has better words for a wrong number */
	const char *page;         /* of the manual; main.c fills it in */
	/* Marks a command of esc that escfs lacks. It is not listed, and this is all it says. */
	const char *refusal;
};

struct esc_given_flag {
	const struct esc_flag_spec *spec;
	const char *value; /* "true" or "false" for a switch */
	size_t position;   /* how many words and operands come before it */
};

struct esc_cli {
	const struct esc_command *command; /* NULL if the words name none */
	const char **operands;
	size_t operand_count;
	bool starts_with_dashes; /* `--` comes before every operand */
	struct esc_given_flag *flags;
	size_t flag_count;
	bool json; /* --output json was given */

	struct esc_arena arena;
	int status;                 /* to exit with, if the command succeeds */
	struct esc_buf diagnostics; /* printed before the next output, or the error */
};

/* How many operands the synopsis allows. */
struct esc_arity {
	size_t min, max; /* SIZE_MAX for any number */
};

struct esc_arity esc_command_arity(const struct esc_command *command);

/* The flag's value, or the fallback. Of a repeatable flag, the last. */
const char *esc_cli_value(const struct esc_cli *cli, const struct esc_flag_spec *spec,
			  const char *fallback);
bool esc_cli_switch(const struct esc_cli *cli, const struct esc_flag_spec *spec);

/* Every command takes these. */
extern const struct esc_flag_spec esc_flag_store, esc_flag_verbose, esc_flag_help, esc_flag_version;
/* Every command refuses this, with or without a value. */
extern const struct esc_flag_spec esc_flag_draft;
/* --env stands for the first operand. Every command whose synopsis starts with REF takes it. */
extern const struct esc_flag_spec esc_flag_env;
/* Replaces --env in a command that takes several. The last stands for the first operand. */
extern const struct esc_flag_spec esc_flag_envs;
/* For the commands that save a definition. */
extern const struct esc_flag_spec esc_flag_replace_state;

/* If no command matches, the operands are all the words. The result is filled
 * in as far as possible even on failure, so that --help works on any command line. */
int esc_args_parse(const struct esc_command *commands, char **argv, struct esc_cli *cli,
		   struct esc_err *err);
/* The nth of the command's flags followed by the global ones, or NULL. `command` may be NULL. */
const struct esc_flag_spec *esc_args_flag(const struct esc_command *command, size_t n);

/* Writes the help of the command that was given or, without one, lists those that start with the
 * words given. */
void esc_help_write(struct esc_buf *buf, const struct esc_command *commands,
		    const struct esc_cli *cli);
/* Explains that the words given are no command. */
int esc_help_unknown(const struct esc_command *commands, struct esc_cli *cli, struct esc_err *err);

/* For a command with esc_flag_envs: makes the next environment the first operand, where the
 * functions that open one look for it. Returns false after the last. Start the cursor at 0. */
bool esc_cli_next_env(struct esc_cli *cli, size_t *cursor);
