/* The paths and values that edits are given, and prompts to the user. Only the main thread may
 * call. */
#include "client/cli/common/io.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/utf8.h"

enum {
	TERMINAL_LINE_MAX = 4096 /* with its line break; the kernel drops the rest */
};

const struct esc_flag_spec esc_flag_allow_empty = { .name = "allow-empty",
						    .help = "let a secret be empty" };

/* False if a signal comes first. */
static bool wait_for_input(int signals) {
	struct pollfd ready[] = { { .fd = signals, .events = POLLIN },
				  { .fd = STDIN_FILENO, .events = POLLIN } };
	while (poll(ready, ESC_COUNT(ready), -1) < 0)
		if (errno != EINTR)
			return false;
	return !ready[0].revents;
}

bool esc_wait_for_enter(int signals) {
	/* Read a byte at a time, since the input that follows is for the editor. */
	for (char c; wait_for_input(signals) && read(STDIN_FILENO, &c, 1) == 1;)
		if (c == '\n')
			return true;
	return false;
}

/* Returns the length of the line, or -EINTR for a signal, which is left pending. */
static int read_unseen(int signals, char *line, struct esc_err *err) {
	struct termios before, quiet;
	if (tcgetattr(STDIN_FILENO, &before) < 0)
		return esc_fail_errno(err, "cannot use the terminal");
	quiet = before;
	quiet.c_lflag = (quiet.c_lflag | ICANON) & ~(tcflag_t)(ECHO | ECHONL);
	quiet.c_iflag |= ICRNL;
	if (tcsetattr(STDIN_FILENO, TCSAFLUSH, &quiet) < 0)
		return esc_fail_errno(err, "cannot turn off the terminal's echo");
	(void)esc_fd_write(STDERR_FILENO, ESC_STR("Secret value: "));
	int rc = -EINTR;
	if (wait_for_input(signals)) {
		rc = (int)read(STDIN_FILENO, line, TERMINAL_LINE_MAX);
		if (rc < 0)
			rc = esc_fail_errno(err, "cannot read the terminal");
	}
	/* Outside canonical mode, poll() also sees the unfinished last line of a paste, which must
	 * not reach the shell. */
	quiet.c_lflag &= ~(tcflag_t)ICANON;
	(void)tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
	if (rc > 0 && (rc == TERMINAL_LINE_MAX ||
		       poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, 0) > 0))
		rc = esc_fail(
			err, -EINVAL,
			"the prompt takes one line of under 4095 bytes; give more with -f FILE");
	(void)tcsetattr(STDIN_FILENO, TCSAFLUSH, &before);
	(void)esc_fd_write(STDERR_FILENO, ESC_STR("\n"));
	return rc;
}

/* Signals stay blocked until the terminal is restored. After Ctrl-Z, it prompts again. */
static int prompt(struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	static const int endings[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
				       SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2 };
	sigset_t held, before;
	sigemptyset(&held);
	for (size_t i = 0; i < ESC_COUNT(endings); i++)
		sigaddset(&held, endings[i]);
	sigprocmask(SIG_BLOCK, NULL, &before);
	for (size_t i = 0; i < ESC_COUNT(endings); i++)
		if (sigismember(&before, endings[i]))
			sigdelset(&held, endings[i]);
	ESC_FD(signals) = signalfd(-1, &held, SFD_CLOEXEC);
	if (signals < 0)
		return esc_fail_errno(err, "cannot watch for signals");
	char *line = esc_arena_chars(arena, TERMINAL_LINE_MAX);
	if (!line)
		return esc_fail_memory(err);
	int rc;
	do {
		sigprocmask(SIG_BLOCK, &held, NULL);
		rc = read_unseen(signals, line, err);
		sigprocmask(SIG_SETMASK, &before, NULL);
	} while (rc == -EINTR);
	if (rc < 0)
		return rc;
	*ret = (struct esc_str){ line, (size_t)rc };
	return 0;
}

int esc_read_any_secret(struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	struct esc_str text = { 0 }, line, rest;
	bool is_typed = isatty(STDIN_FILENO);
	int rc = is_typed ? prompt(arena, &text, err) : esc_read_definition("-", arena, &text, err);
	if (rc < 0)
		return rc;
	if (text.len && esc_str_cut(text, '\n', &line, &rest) && !rest.len &&
	    (is_typed || (esc_utf8_is_valid(line) && !memchr(line.ptr, '\0', line.len))))
		text.len = line.len - (line.len && line.ptr[line.len - 1] == '\r');
	*ret = text;
	return 0;
}

int esc_read_secret(struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	int rc = esc_read_any_secret(arena, ret, err);
	/* This is what a pipe delivers when the program before it fails. */
	return rc == 0 && !ret->len ? esc_fail(err, -EINVAL, "no value was given") : rc;
}

const struct esc_flag_spec esc_flag_yes = { .name = "yes",
					    .letter = 'y',
					    .help = "do not ask for confirmation" };

bool esc_is_confirmed(const struct esc_cli *cli) {
	const char *skip = getenv("PULUMI_SKIP_CONFIRMATIONS");
	return esc_cli_switch(cli, &esc_flag_yes) ||
	       (skip && (strcmp(skip, "1") == 0 || esc_str_is_nocase(esc_str_of(skip), "true")));
}

int esc_confirm_removal(struct esc_str what, const char *answer, struct esc_err *err) {
	int rc = esc_printf(err,
			    "This will permanently remove %.*s!\n"
			    "Please confirm that this is what you'd like to do by typing `%s`: ",
			    (int)what.len, what.ptr, answer);
	if (rc < 0)
		return rc;
	char line[sizeof(struct esc_name) + sizeof("\r\n")];
	if (!fgets(line, sizeof(line), stdin))
		return esc_fail(
			err, -ECANCELED,
			"confirmation declined; pass --yes to remove it without being asked");
	line[strcspn(line, "\r\n")] = '\0';
	return strcmp(line, answer) == 0 ? 0 : esc_fail(err, -ECANCELED, "confirmation declined");
}
