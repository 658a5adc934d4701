#include "core/format/dialect.h"

#include "core/base/utf8.h"

enum {
	DOCKER_LINE_BYTES_MAX = 64 * 1024,  /* with the newline */
	EXEC_STRING_BYTES_MAX = 128 * 1024, /* with the NUL */
};

/* Shells evaluate what is assigned to these as arithmetic, in which `a[$(command)]` runs a
 * command. */
static const char shell_numbers[] =
	"BASHPID COLUMNS EGID ERRNO EUID FUNCNEST GID HISTCMD HISTSIZE JOBMAX KEYTIMEOUT LINENO "
	"LINES LISTMAX MAILCHECK OPTIND PPID RANDOM SAVEHIST SECONDS SHLVL SRANDOM TMOUT "
	"TRY_BLOCK_ERROR TRY_BLOCK_INTERRUPT UID ZLE_RPROMPT_INDENT";
/* Shells run these, or the commands inside them, at the next prompt. */
static const char shell_code[] = "MAILPATH PROMPT PROMPT2 PROMPT3 PROMPT4 PROMPT_COMMAND PS0 PS1 "
				 "PS2 PS3 PS4 RPROMPT RPROMPT2 RPS1 RPS2 SPROMPT prompt";
static const char shell_escaped[] = "\"\\$`";

static bool holds(struct esc_str text, char byte) {
	return text.len && memchr(text.ptr, byte, text.len);
}

static const char *check_process(struct esc_str name, struct esc_str text) {
	(void)text;
	return name.len && !holds(name, '=') ? NULL : "a name cannot be empty or hold =; rename it";
}

static const char *check_text(struct esc_str name, struct esc_str text) {
	if (!esc_str_is_word(name, "_.-"))
		return "a name takes only letters, digits, _, . and -; rename it";
	return esc_utf8_is_valid(text) ? NULL : "its value is not UTF-8; put it under files";
}

static const char *check_dotenv(struct esc_str name, struct esc_str text) {
	if (esc_str_is(name, "__proto__"))
		return "Node's dotenv drops a variable of this name; rename it";
	const char *problem = check_text(name, text);
	return problem ? problem : esc_dotenv_check(text);
}

static const char *check_docker(struct esc_str name, struct esc_str text) {
	if (holds(text, '\n') || (text.len && text.ptr[text.len - 1] == '\r'))
		return "its value holds a line break; put it under files";
	if (name.len + text.len + strlen("=\n") > DOCKER_LINE_BYTES_MAX)
		return "its line would be longer than 64 KiB; put it under files";
	return check_text(name, text);
}

static const char *check_identifier(struct esc_str name) {
	if (!esc_str_is_word(name, "_") || esc_is_digit(name.ptr[0]))
		return "a name takes only letters, digits and _, and no digit first; rename it";
	return NULL;
}

static bool systemd_takes(struct esc_rune rune) {
	bool is_noncharacter =
		(rune.code >= 0xfdd0 && rune.code <= 0xfdef) || (rune.code & 0xfffe) == 0xfffe;
	return rune.valid && !is_noncharacter && rune.code != 0xfeff;
}

static const char *check_systemd(struct esc_str name, struct esc_str text) {
	if (name.len + text.len + sizeof("=") > EXEC_STRING_BYTES_MAX)
		return "no process takes a variable longer than 128 KiB; put it under files";
	while (text.len) {
		struct esc_rune rune = esc_utf8_next(text);
		if (!systemd_takes(rune))
			return "its value is not UTF-8, or holds a byte order mark or a "
			       "noncharacter; put it under files";
		text = esc_str_from(text, rune.len);
	}
	return check_identifier(name);
}

static const char *check_shell(struct esc_str name, struct esc_str text) {
	if (esc_str_is_among(name, shell_code) ||
	    (esc_str_is_among(name, shell_numbers) && !esc_str_to_u32(text, &(uint32_t){ 0 })))
		return "a shell would evaluate a variable of this name; rename it";
	return check_identifier(name);
}

/* In GBK, Big5 and Shift JIS, a high byte swallows the backslash after it, but never a quote. */
static bool backslashes_are_safe(struct esc_str text) {
	for (size_t i = 1; i < text.len; i++)
		if (text.ptr[i - 1] & 0x80 && esc_is_one_of(text.ptr[i], shell_escaped))
			return false;
	return true;
}

static void quote_with(char quote, struct esc_buf *buf, struct esc_str text) {
	esc_buf_putc(buf, quote);
	for (size_t i = 0; i < text.len; i++) {
		if (quote == '"' && esc_is_one_of(text.ptr[i], shell_escaped))
			esc_buf_putc(buf, '\\');
		else if (text.ptr[i] == quote)
			esc_buf_puts(buf, "'\\'");
		esc_buf_putc(buf, text.ptr[i]);
	}
	esc_buf_putc(buf, quote);
}

static void shell_quote(struct esc_buf *buf, struct esc_str text) {
	quote_with(backslashes_are_safe(text) ? '"' : '\'', buf, text);
}

static void systemd_quote(struct esc_buf *buf, struct esc_str text) {
	quote_with('"', buf, text);
}

const struct esc_dialect esc_dialect_process = { .name = "a process's environment",
						 .check = check_process,
						 .prefix = "",
						 .quote = esc_buf_add,
						 .terminator = '\0' };

static const struct esc_dialect dialects[] = {
	{ .name = "dotenv",
	  .check = check_dotenv,
	  .prefix = "",
	  .quote = esc_dotenv_quote,
	  .terminator = '\n' },
	{ .name = "shell",
	  .check = check_shell,
	  .prefix = "export ",
	  .quote = shell_quote,
	  .terminator = '\n' },
	{ .name = "docker",
	  .check = check_docker,
	  .prefix = "",
	  .quote = esc_buf_add,
	  .terminator = '\n' },
	{ .name = "systemd",
	  .check = check_systemd,
	  .prefix = "",
	  .quote = systemd_quote,
	  .terminator = '\n' },
};

const struct esc_dialect *esc_dialect_find(const char *name) {
	for (size_t i = 0; i < ESC_COUNT(dialects); i++)
		if (strcmp(name, dialects[i].name) == 0)
			return &dialects[i];
	return NULL;
}

static const char *check_variable(const struct esc_dialect *dialect,
				  const struct esc_variable *variable) {
	if (holds(variable->name, '\0'))
		return "its name holds a NUL byte; rename it";
	if (holds(variable->text, '\0'))
		return "its value holds a NUL byte; put it under files";
	return dialect->check(variable->name, variable->text);
}

int esc_dialect_render(const struct esc_dialect *dialect, struct esc_variables variables,
		       struct esc_buf *buf, struct esc_err *err) {
	int rc = esc_variables_check(variables, err);
	if (rc < 0)
		return rc;
	for (size_t i = 0; i < variables.count; i++) {
		const struct esc_variable *variable = &variables.items[i];
		const char *problem = check_variable(dialect, variable);
		if (problem)
			return esc_fail(err, -EINVAL, "%s cannot carry %s[%s]: %s", dialect->name,
					esc_variable_section(variable->is_file),
					ESC_QUOTE(variable->name), problem);
		esc_buf_puts(buf, dialect->prefix);
		esc_buf_add(buf, variable->name);
		esc_buf_putc(buf, '=');
		dialect->quote(buf, variable->text);
		esc_buf_putc(buf, dialect->terminator);
	}
	return buf->failed ? esc_fail_memory(err) : 0;
}
