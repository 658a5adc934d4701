/* escfs watch. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/cli/run/dir_digest.h"
#include "client/cli/run/run.h"
#include "client/os/child.h"
#include "client/os/report.h"
#include "core/base/backoff.h"
#include "core/base/file.h"

/* A change has settled after SETTLE_TIME without events, or at most after SETTLE_TIME_MAX. */
#define SETTLE_TIME (50 * ESC_MILLISECOND)
#define SETTLE_TIME_MAX ESC_SECOND
#define POLL_INTERVAL ESC_SECOND

struct watch {
	const char *path;
	struct esc_child command; /* without a path, the changes are printed */
	struct esc_signal_state inherited;
	struct esc_dir_digest reported, last; /* the second is newer, if there is one */
	int mounts;                           /* /proc/self/mountinfo, or -1 */

	int64_t scan_at;        /* INT64_MAX if no scan is due */
	int64_t no_scan_before; /* not even for an event */
	int64_t poll_at;        /* for the polled files */
	int64_t first_event_at; /* of those not yet reported, or 0 */
	struct esc_poll_interval retry;
	struct esc_err error; /* the last one reported */
	bool is_run_due;
};

/* The command's pid, for the signal handler. It changes only while signals are blocked. */
static volatile sig_atomic_t running;

/* Exits from the handler, since a read may be waiting for a provider. Nothing needs cleaning up. */
static void stop(int number) {
	if (running && kill(running, number) == 0)
		while (waitpid(running, NULL, 0) < 0 && errno == EINTR)
			continue;
	_exit(EXIT_SUCCESS);
}

static void wake(int number) {
	(void)number;
}

/* SIGCHLD stays blocked, except during ppoll(). */
static void take_signals(struct esc_signal_state *inherited) {
	sigset_t stops, only_child;
	esc_stop_signals(&stops);
	esc_signal_state_save(inherited);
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

static void reap_and_start_command(struct watch *watch) {
	sigset_t all, before;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	int status = 0;
	if (running && waitpid(running, &status, WNOHANG) != 0)
		running = 0;
	esc_child_reap_others(running);
	struct esc_err err = { 0 };
	if (!running && watch->is_run_due) {
		pid_t pid = esc_child_start(&watch->command, &(struct esc_relay){ 0 },
					    &watch->inherited, &err);
		running = ESC_MAX(pid, 0);
		watch->is_run_due = false;
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (status)
		esc_report_warning("%s failed with status %d",
				   ESC_QUOTE_TEXT(watch->command.arguments[0]),
				   esc_child_status(status));
	if (err.msg[0])
		esc_report_warning("%s", err.msg);
}

static struct esc_dir_digest *newest(struct watch *watch) {
	return watch->last.events >= 0 ? &watch->last : &watch->reported;
}

static void schedule_next_scan(struct watch *watch, const struct esc_err *error) {
	const struct esc_dir_digest *tree = newest(watch);
	int64_t now = esc_clock_monotonic();
	/* Reading a value with no lease renews it, and the mount reports that as another event. */
	watch->no_scan_before = tree->is_due ? esc_poll_interval_renewal(now, now) : 0;
	watch->scan_at = tree->is_due ? watch->no_scan_before : tree->renews;
	if (error->msg[0]) {
		int64_t again = esc_poll_interval_failed(&watch->retry);
		watch->scan_at = ESC_MIN(watch->scan_at, again);
	} else {
		watch->retry = (struct esc_poll_interval){ 0 };
	}
	if (error->msg[0] && strcmp(error->msg, watch->error.msg) != 0)
		esc_report_warning("%s; trying again", error->msg);
	watch->error = *error;
}

static void schedule_scan(struct watch *watch) {
	int64_t now = esc_clock_monotonic();
	watch->first_event_at = watch->first_event_at ? watch->first_event_at : now;
	int64_t settled = ESC_MIN(now + SETTLE_TIME, watch->first_event_at + SETTLE_TIME_MAX);
	watch->scan_at = ESC_MAX(settled, watch->no_scan_before);
}

static void move(struct esc_dir_digest *to, struct esc_dir_digest *from) {
	esc_dir_digest_done(to);
	*to = *from;
	*from = (struct esc_dir_digest){ .events = -1 };
}

static int scan(struct watch *watch, struct esc_err *err) {
	ESC_DIR_DIGEST(tree);
	struct esc_err failure = { 0 };
	int64_t began = esc_clock_monotonic();
	if (esc_dir_digest_scan(watch->path, newest(watch), &tree, &failure) < 0) {
		schedule_next_scan(watch, &failure);
		return 0;
	}
	move(&watch->last, &tree);
	schedule_next_scan(watch, &watch->last.error);
	/* If events came during the scan, it may have seen half of a change. */
	bool is_overdue = watch->first_event_at && began >= watch->first_event_at + SETTLE_TIME_MAX;
	if (!is_overdue && !watch->last.is_due && esc_dir_digest_has_events(&watch->last)) {
		schedule_scan(watch);
		return 0;
	}
	watch->first_event_at = 0;
	ESC_BUF(lines);
	size_t changes = esc_dir_digest_compare(&watch->reported, &watch->last, &lines);
	move(&watch->reported, &watch->last);
	if (!watch->command.path)
		return changes ? esc_print_buf(&lines, err) : 0;
	watch->is_run_due |= changes > 0;
	return 0;
}

/* An empty directory may be an unmounted mount point, and inotify will not report the next mount.
 */
static bool is_empty(const struct esc_dir_digest *tree) {
	const char *top = tree->count ? tree->paths[0].path : "/";
	return tree->count <= 1 && top[strlen(top) - 1] == '/';
}

static void wait_for_changes(struct watch *watch) {
	sigset_t none;
	sigemptyset(&none);
	struct esc_dir_digest *tree = newest(watch);
	int64_t until =
		tree->polled_count ? ESC_MIN(watch->scan_at, watch->poll_at) : watch->scan_at;
	int64_t left = until - esc_clock_monotonic();
	const struct timespec timeout = esc_timespec(ESC_MAX(left, 0));
	struct pollfd waits[] = { { .fd = tree->events, .events = POLLIN },
				  { .fd = is_empty(tree) ? watch->mounts : -1,
				    .events = POLLPRI } };
	if (ppoll(waits, ESC_COUNT(waits), until == INT64_MAX ? NULL : &timeout, &none) > 0 &&
	    (esc_dir_digest_has_events(tree) || waits[1].revents))
		schedule_scan(watch);
	if (esc_clock_monotonic() < watch->poll_at)
		return;
	watch->poll_at = esc_clock_monotonic() + POLL_INTERVAL;
	if (esc_dir_digest_poll(tree))
		schedule_scan(watch);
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
	esc_dir_digest_done(&watch->reported);
	esc_dir_digest_done(&watch->last);
	esc_fd_close(&watch->mounts);
}

static int watch_path(struct esc_cli *cli, struct esc_err *err) {
	ESC_AUTO(watch_done)
	struct watch watch = { .path = cli->operands[0],
			       .reported.events = -1,
			       .last.events = -1,
			       .mounts = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC) };
	int rc = cli->operand_count > 1 ? read_command(cli, &watch.command, err) : 0;
	if (rc < 0)
		return rc;
	take_signals(&watch.inherited);
	/* EIO is a definition that cannot be evaluated, which may be mended. Other errors will
	 * last. */
	if (access(watch.path, R_OK) < 0 && errno != EIO)
		return esc_fail_errno(err, "cannot watch %s", ESC_QUOTE_TEXT(watch.path));
	rc = esc_dir_digest_scan(watch.path, &watch.last, &watch.reported, err);
	if (rc < 0)
		return rc;
	schedule_next_scan(&watch, &watch.reported.error);
	fprintf(stderr, "Watching %s.\n", ESC_QUOTE_TEXT(watch.path));
	while (rc == 0) {
		wait_for_changes(&watch);
		if (esc_clock_monotonic() >= watch.scan_at)
			rc = scan(&watch, err);
		reap_and_start_command(&watch);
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
