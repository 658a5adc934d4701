/* escfs watch. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/cli/common/io.h"
#include "client/cli/run/dir_digest.h"
#include "client/cli/run/env_watch.h"
#include "client/os/child.h"
#include "client/os/report.h"
#include "core/base/file.h"
#include "core/base/poll_interval.h"

/* A change has settled when it is followed by this much quiet, or has gone on for that long. */
#define QUIET (50 * ESC_MILLISECOND)
#define UNREST_MAX ESC_SECOND
#define POLL_INTERVAL ESC_SECOND

struct watch {
	const char *path;
	struct esc_child command; /* without a path, the changes are printed */
	struct esc_signals given;
	struct esc_survey told, last; /* the second is newer, if there is one */
	int mounts;                   /* the table of them, or -1 */

	int64_t look_at;    /* INT64_MAX if there is no reason to */
	int64_t rest_until; /* no event brings a look before this */
	int64_t poll_at;    /* for mute files */
	int64_t stirred_at; /* the first event that has not been told of, or 0 */
	struct esc_poll_interval pace;
	struct esc_err trouble; /* the last that was told */
	bool owes_run;
};

/* For the handler. It changes only while signals are blocked. */
static volatile sig_atomic_t running;

/* It ends the process from here, since a read may be waiting for a provider. Nothing needs tidying.
 */
static void stop(int number) {
	if (running && kill(running, number) == 0)
		while (waitpid(running, NULL, 0) < 0 && errno == EINTR)
			continue;
	_exit(EXIT_SUCCESS);
}

static void wake(int number) {
	(void)number;
}

/* CHLD stays blocked, but for the wait. */
static void take_signals(struct esc_signals *given) {
	sigset_t stops, only_child;
	esc_stop_signals(&stops);
	esc_signals_note(given);
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&stops, number) > 0)
			sigaction(number,
				  &(struct sigaction){ .sa_handler = stop, .sa_flags = SA_NODEFER },
				  NULL);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = wake }, NULL);
	sigemptyset(&only_child);
	sigaddset(&only_child, SIGCHLD);
	sigprocmask(SIG_SETMASK, &only_child, NULL);
}

static void tend_command(struct watch *watch) {
	sigset_t all, before;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	int status = 0;
	if (running && waitpid(running, &status, WNOHANG) != 0)
		running = 0;
	esc_child_reap_others(running);
	struct esc_err err = { 0 };
	if (!running && watch->owes_run) {
		pid_t pid = esc_child_start(&watch->command, &(struct esc_relay){ 0 },
					    &watch->given, &err);
		running = ESC_MAX(pid, 0);
		watch->owes_run = false;
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (status)
		esc_report_warning("%s failed with status %d",
				   ESC_QUOTE_TEXT(watch->command.arguments[0]),
				   esc_child_status(status));
	if (err.msg[0])
		esc_report_warning("%s", err.msg);
}

static struct esc_survey *newest(struct watch *watch) {
	return watch->last.events >= 0 ? &watch->last : &watch->told;
}

static void plan(struct watch *watch, const struct esc_err *trouble) {
	const struct esc_survey *survey = newest(watch);
	int64_t now = esc_clock_steady();
	/* Reading a value with no lease renews it, which the mount tells us of. */
	watch->rest_until = survey->is_due ? esc_poll_interval_renewal(now, now) : 0;
	watch->look_at = survey->is_due ? watch->rest_until : survey->renews;
	if (trouble->msg[0]) {
		int64_t again = esc_poll_interval_failed(&watch->pace);
		watch->look_at = ESC_MIN(watch->look_at, again);
	} else {
		watch->pace = (struct esc_poll_interval){ 0 };
	}
	if (trouble->msg[0] && strcmp(trouble->msg, watch->trouble.msg) != 0)
		esc_report_warning("%s; trying again", trouble->msg);
	watch->trouble = *trouble;
}

static void stir(struct watch *watch) {
	int64_t now = esc_clock_steady();
	watch->stirred_at = watch->stirred_at ? watch->stirred_at : now;
	int64_t settled = ESC_MIN(now + QUIET, watch->stirred_at + UNREST_MAX);
	watch->look_at = ESC_MAX(settled, watch->rest_until);
}

static void move(struct esc_survey *to, struct esc_survey *from) {
	esc_survey_done(to);
	*to = *from;
	*from = (struct esc_survey){ .events = -1 };
}

static int look(struct watch *watch, struct esc_err *err) {
	ESC_SURVEY(survey);
	struct esc_err failure = { 0 };
	int64_t began = esc_clock_steady();
	if (esc_survey_take(watch->path, newest(watch), &survey, &failure) < 0) {
		plan(watch, &failure);
		return 0;
	}
	move(&watch->last, &survey);
	plan(watch, &watch->last.trouble);
	/* It may have seen half of a change. */
	bool is_overdue = watch->stirred_at && began >= watch->stirred_at + UNREST_MAX;
	if (!is_overdue && !watch->last.is_due && esc_survey_is_stirred(&watch->last)) {
		stir(watch);
		return 0;
	}
	watch->stirred_at = 0;
	ESC_BUF(lines);
	size_t changes = esc_survey_compare(&watch->told, &watch->last, &lines);
	move(&watch->told, &watch->last);
	if (!watch->command.path)
		return changes ? esc_print_buf(&lines, err) : 0;
	watch->owes_run |= changes > 0;
	return 0;
}

/* As after an unmount. Inotify will not tell of the next mount. */
static bool is_bare(const struct esc_survey *survey) {
	const char *top = survey->count ? survey->samples[0].path : "/";
	return survey->count <= 1 && top[strlen(top) - 1] == '/';
}

static void wait_for_changes(struct watch *watch) {
	sigset_t none;
	sigemptyset(&none);
	struct esc_survey *survey = newest(watch);
	int64_t until =
		survey->mute_count ? ESC_MIN(watch->look_at, watch->poll_at) : watch->look_at;
	int64_t left = until - esc_clock_steady();
	const struct timespec timeout = esc_timespec(ESC_MAX(left, 0));
	struct pollfd waits[] = { { .fd = survey->events, .events = POLLIN },
				  { .fd = is_bare(survey) ? watch->mounts : -1,
				    .events = POLLPRI } };
	if (ppoll(waits, ESC_COUNT(waits), until == INT64_MAX ? NULL : &timeout, &none) > 0 &&
	    (esc_survey_is_stirred(survey) || waits[1].revents))
		stir(watch);
	if (esc_clock_steady() < watch->poll_at)
		return;
	watch->poll_at = esc_clock_steady() + POLL_INTERVAL;
	if (esc_survey_poll(survey))
		stir(watch);
}

static int read_command(struct esc_cli *cli, struct esc_child *ret, struct esc_err *err) {
	ret->arguments = ESC_NEW(&cli->arena, const char *, cli->operand_count);
	if (!ret->arguments)
		return esc_fail_memory(err);
	for (size_t i = 1; i < cli->operand_count; i++)
		ret->arguments[i - 1] = cli->operands[i];
	ret->variables = (const char **)environ;
	return esc_child_find(cli->operands[1], &cli->arena, &ret->path, err);
}

static void watch_done(struct watch *watch) {
	esc_survey_done(&watch->told);
	esc_survey_done(&watch->last);
	esc_fd_close(&watch->mounts);
}

static int watch_path(struct esc_cli *cli, struct esc_err *err) {
	ESC_AUTO(watch_done)
	struct watch watch = { .path = cli->operands[0],
			       .told.events = -1,
			       .last.events = -1,
			       .mounts = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC) };
	int rc = cli->operand_count > 1 ? read_command(cli, &watch.command, err) : 0;
	if (rc < 0)
		return rc;
	take_signals(&watch.given);
	/* What cannot be evaluated today may be mended, but these will not pass. */
	if (access(watch.path, R_OK) < 0 && errno != EIO)
		return esc_fail_errno(err, "cannot watch %s", ESC_QUOTE_TEXT(watch.path));
	rc = esc_survey_take(watch.path, &watch.last, &watch.told, err);
	if (rc < 0)
		return rc;
	plan(&watch, &watch.told.trouble);
	fprintf(stderr, "Watching %s.\n", ESC_QUOTE_TEXT(watch.path));
	while (rc == 0) {
		wait_for_changes(&watch);
		if (esc_clock_steady() >= watch.look_at)
			rc = look(&watch, err);
		tend_command(&watch);
	}
	return rc;
}

const struct esc_command esc_watch_commands[] = {
	{ .words = "watch",
	  .operands = "PATH [-- COMMAND [ARG...]]",
	  .summary = "Print what changes in a path, or run a command",
	  .run = watch_path },
	{ 0 },
};
