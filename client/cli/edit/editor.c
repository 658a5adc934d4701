/* The user's text editor. */
#include "client/cli/edit/edit.h"

#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/os/child.h"

static void add_word(struct esc_arena *arena, struct esc_editor_command *editor, const char *word) {
	ESC_APPEND(arena, editor->words, editor->count, word);
}

/* Takes the next word, in which double quotes group spaces. False if a quote is left open. */
static bool take_word(const char **at, struct esc_buf *word) {
	bool quoted = false;
	for (; **at && (quoted || !esc_is_space(**at)); ++*at) {
		if (**at == '"')
			quoted = !quoted;
		else
			esc_buf_putc(word, *(*at += esc_str_starts(esc_str_of(*at), "\\\"")));
	}
	return !quoted;
}

static bool is_program(const struct esc_editor_command *editor, const char *name) {
	return editor->count == 1 && strcmp(basename(editor->words[0]), name) == 0;
}

/* Recognises vim under another name too, such as `vi` or `editor`. */
static bool is_vim(struct esc_arena *arena, const char *program) {
	const char *path;
	char real[PATH_MAX];
	bool found = esc_child_find(program, arena, &path, &(struct esc_err){ 0 }) == 0 &&
		     realpath(path, real);
	struct esc_str name = esc_str_of(basename(found ? real : program));
	return esc_str_is(name, "vim") || esc_str_starts(name, "vim.") || esc_str_is(name, "nvim");
}

int esc_editor_choose(struct esc_arena *arena, const char *given, struct esc_editor_command *ret,
		      struct esc_err *err) {
	const char *choices[] = { given, getenv("VISUAL"), getenv("EDITOR") }, *at = "vi";
	for (size_t i = ESC_COUNT(choices); i-- > 0;)
		if (choices[i] && esc_str_trim(esc_str_of(choices[i])).len)
			at = choices[i];
	*ret = (struct esc_editor_command){ 0 };
	while (*(at += strspn(at, " \t\n\v\f\r"))) {
		ESC_BUF(word);
		if (!take_word(&at, &word))
			return esc_fail(err, -EINVAL,
					"the editor's command has a quote that is not closed");
		add_word(arena, ret, esc_buf_to_arena(&word, arena).ptr);
		/* Otherwise vim copies what was deleted or searched for to files in the home
		 * directory. */
		if (ret->count == 1 && is_vim(arena, ret->words[0])) {
			add_word(arena, ret, "-i");
			add_word(arena, ret, "NONE");
			add_word(arena, ret, "-c");
			add_word(arena, ret, "set noundofile nobackup nowritebackup");
			add_word(arena, ret, "-n");
		}
	}
	if (is_program(ret, "code")) /* without -w, it returns at once */
		add_word(arena, ret, "-w");
	add_word(arena, ret, NULL);
	add_word(arena, ret, NULL);
	ret->count -= 2;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

static sigset_t blocked_signals(void) {
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGQUIT);
	sigaddset(&set, SIGTERM);
	return set;
}

int esc_editor_block_signals(struct esc_err *err) {
	sigset_t set = blocked_signals();
	int fd = signalfd(-1, &set, SFD_CLOEXEC);
	if (fd < 0)
		return esc_fail_errno(err, "cannot watch for signals");
	(void)signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status */
	sigaddset(&set, SIGCHLD);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return fd;
}

static int start(const struct esc_editor_command *editor, pid_t *ret) {
	sigset_t none;
	sigemptyset(&none);
	posix_spawnattr_t attributes;
	int error = posix_spawnattr_init(&attributes);
	if (error)
		return -error;
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	error = posix_spawnp(ret, editor->words[0], NULL, &attributes, (char *const *)editor->words,
			     environ);
	posix_spawnattr_destroy(&attributes);
	return -error;
}

int esc_editor_run(const struct esc_editor_command *editor, const char *path, struct esc_err *err) {
	pid_t pid = 0, ended;
	editor->words[editor->count] = path;
	int rc = start(editor, &pid), status;
	if (rc < 0)
		return esc_fail(err, rc, "cannot run the editor %s: %s; choose one with --editor",
				ESC_QUOTE_TEXT(editor->words[0]), strerror(-rc));
	sigset_t set = blocked_signals();
	sigaddset(&set, SIGCHLD);
	bool interrupted = false;
	while ((ended = waitpid(pid, &status, WNOHANG)) == 0) {
		/* The keyboard's signals reach the editor too, which decides what they mean. */
		int number = sigwaitinfo(&set, NULL);
		if (number == SIGHUP || number == SIGTERM) {
			interrupted = true;
			(void)kill(pid, number);
		}
	}
	if (ended < 0)
		return esc_fail_errno(err, "cannot wait for the editor");
	if (interrupted || !WIFEXITED(status))
		return esc_fail(err, -ECANCELED,
				"the editor was ended by a signal, so nothing was saved");
	if (WEXITSTATUS(status))
		return esc_fail(err, -ECANCELED,
				"the editor exited with status %d, so nothing was saved",
				WEXITSTATUS(status));
	return 0;
}
