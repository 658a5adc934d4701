/* escfs run --watch: restarts or signals the command when its values change. */

#include <sys/epoll.h>

#include "client/cli/run/run.h"
#include "client/os/report.h"
#include "core/base/file.h"
#include "core/lang/value/merge.h"

#define DEFAULT_GRACE "10s"

const struct esc_flag_spec esc_flag_signal = {
	.name = "signal",
	.value = "NAME",
	.help = "with --watch: replace the files and send this, and do not restart",
	.choices = "HUP|USR1|USR2"
};
const struct esc_flag_spec esc_flag_grace = {
	.name = "grace",
	.value = "DURATION",
	.help = "with --watch: the time between TERM and KILL (default " DEFAULT_GRACE ")"
};

/* The environments, in the order in which they are merged. */
struct envs {
	struct esc_env_watch *items;
	size_t count;
	int fd;                     /* readable when one of them has an update */
	struct esc_env_watch *last; /* the one that had the last update */
};

struct run {
	struct esc_cli *cli;
	const char *path;
	int signal; /* 0 to restart */
	int64_t grace;
	struct envs *envs;
	struct esc_child_monitor *monitor;
	struct esc_run_state *state;
};

static int envs_open(struct envs *envs, struct esc_cli *cli, struct esc_err *err) {
	size_t count = 0;
	for (size_t cursor = 0; esc_cli_next_env(cli, &cursor);)
		count++;
	envs->items = ESC_NEW(&cli->arena, struct esc_env_watch, count);
	if (!envs->items)
		return esc_fail_memory(err);
	envs->fd = epoll_create1(EPOLL_CLOEXEC);
	if (envs->fd < 0)
		return esc_fail_errno(err, "cannot make a descriptor");
	for (size_t cursor = 0; esc_cli_next_env(cli, &cursor);) {
		struct esc_env_watch *watch = &envs->items[envs->count++];
		watch->signal_fd = -1;
		int rc = esc_env_watch_open(watch, cli, err);
		if (rc != 0)
			return rc;
		struct epoll_event event = { .events = EPOLLIN, .data.ptr = watch };
		if (epoll_ctl(envs->fd, EPOLL_CTL_ADD, esc_subscription_fd(watch->subscription),
			      &event) < 0)
			return esc_fail_errno(err, "cannot wait for changes");
	}
	return 0;
}

static const struct esc_value *envs_merge(const struct envs *envs, struct esc_arena *arena) {
	const struct esc_value *merged = NULL;
	for (size_t i = 0; i < envs->count; i++)
		merged = esc_merge(arena, envs->items[i].update.root, merged);
	return merged;
}

/* Last first, since each puts back the signal mask that it found. */
static void envs_release_signals(struct envs *envs) {
	for (size_t i = envs->count; i-- > 0;)
		esc_env_watch_release_signals(&envs->items[i]);
}

static enum esc_update_kind envs_step(struct envs *envs) {
	struct epoll_event event;
	if (epoll_wait(envs->fd, &event, 1, 0) != 1)
		return ESC_UNCHANGED;
	envs->last = event.data.ptr;
	esc_env_watch_step(envs->last);
	return envs->last->update.turn;
}

static void envs_done(struct envs *envs) {
	for (size_t i = envs->count; i-- > 0;)
		esc_env_watch_done(&envs->items[i]);
	esc_fd_close(&envs->fd);
}

static int signal_named(const char *text) {
	struct esc_str name = esc_str_of(text);
	uint32_t given = 0;
	(void)esc_str_to_u32(name, &given);
	if (esc_str_starts_nocase(name, "SIG"))
		name = esc_str_from(name, strlen("SIG"));
	for (int number = 1; number < NSIG; number++) {
		const char *known = sigabbrev_np(number);
		if ((uint32_t)number == given || (known && esc_str_is_nocase(name, known)))
			return number;
	}
	return 0;
}

static int read_flags(struct run *run, struct esc_err *err) {
	const char *signal = esc_cli_value(run->cli, &esc_flag_signal, NULL);
	const char *grace = esc_cli_value(run->cli, &esc_flag_grace, DEFAULT_GRACE);
	run->signal = signal ? signal_named(signal) : 0;
	if (signal && !run->signal)
		return esc_fail(err, ESC_USAGE,
				"unknown signal %s; write a name such as HUP or USR1",
				ESC_QUOTE_TEXT(signal));
	if (strcmp(grace, "0") != 0 && !esc_duration_parse(esc_str_of(grace), &run->grace))
		return esc_fail(err, ESC_USAGE, "invalid --grace %s; write a duration such as 30s",
				ESC_QUOTE_TEXT(grace));
	return 0;
}

static int prepare(const struct run *run, struct esc_launch *launch, struct esc_err *err) {
	launch->root = envs_merge(run->envs, launch->arena);
	if (launch->arena->exhausted)
		return esc_fail_memory(err);
	launch->child.path = run->path;
	return esc_run_state_prepare(run->state, launch, run->cli->operands + 1,
				     run->cli->operand_count - 1, err);
}

static int start(const struct run *run, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_AUTO(esc_launch_done) struct esc_launch launch = { .arena = &arena };
	int rc = prepare(run, &launch, err);
	if (rc >= 0)
		rc = esc_run_state_commit(run->state, err);
	envs_release_signals(run->envs);
	if (rc == 0)
		rc = esc_process_group_open(&run->monitor->process_group,
					    !run->state->hides_secrets, err);
	if (rc == 0)
		rc = esc_child_monitor_open(
			run->monitor, run->state->hides_secrets ? &run->state->mask : NULL, err);
	return rc < 0 ? rc : esc_child_monitor_start(run->monitor, &launch.child, err);
}

/* Whatever may fail is done while the old child still runs. */
static int renew(const struct run *run, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_AUTO(esc_launch_done) struct esc_launch launch = { .arena = &arena };
	struct esc_err reason = { 0 };
	int changes = prepare(run, &launch, &reason);
	if (changes < 0)
		esc_env_watch_retry(run->envs->last, &reason);
	if (changes <= 0 || (!run->signal && !esc_child_monitor_stop(run->monitor, run->grace)))
		return 0;
	int rc = esc_run_state_commit(run->state, err);
	if (rc < 0 || !run->signal)
		return rc < 0 ? rc : esc_child_monitor_start(run->monitor, &launch.child, err);
	if (changes & ESC_RUN_STATE_WORDS)
		esc_report_warning(
			"the command's variables or arguments have changed, but it keeps "
			"those that it was started with");
	esc_child_monitor_signal(run->monitor, run->signal);
	return 0;
}

/* An environment whose results have expired brings an update of its own once they are renewed. */
static bool are_complete(const struct envs *envs) {
	for (size_t i = 0; i < envs->count; i++)
		if (envs->items[i].update.root->flags & ESC_HOLDS_UNKNOWN)
			return false;
	return true;
}

static int follow(const struct run *run, struct esc_err *err) {
	int rc = 0;
	while (rc == 0 && esc_child_monitor_wait(run->monitor, run->envs->fd)) {
		enum esc_update_kind turn = envs_step(run->envs);
		if (turn == ESC_RENEWED && are_complete(run->envs))
			rc = renew(run, err);
		else if (turn == ESC_EXPIRED)
			esc_report_warning("a result has expired or been refused, and could not be "
					   "renewed yet");
		else if (turn == ESC_WITHDRAWN)
			rc = esc_fail(err, -EACCES,
				      "stopped the command, whose values may no longer be read");
	}
	return rc;
}

int esc_run_watch(struct esc_cli *cli, const char *path, bool hides_secrets, struct esc_err *err) {
	ESC_AUTO(envs_done) struct envs envs = { .fd = -1 };
	ESC_AUTO(esc_run_state_done)
	struct esc_run_state state = { .hides_secrets = hides_secrets };
	ESC_CHILD_MONITOR(monitor);
	struct run run = {
		.cli = cli, .path = path, .envs = &envs, .monitor = &monitor, .state = &state
	};
	int rc = read_flags(&run, err);
	if (rc == 0)
		rc = envs_open(&envs, cli, err);
	if (rc == 0)
		rc = start(&run, err);
	if (rc != 0)
		return rc;
	rc = follow(&run, err);
	/* Stop the group even if the command has ended, or what it started would keep stale values.
	 */
	(void)esc_child_monitor_stop(&monitor, run.grace);
	int finished = esc_child_monitor_finish(&monitor, &cli->status, err);
	return rc < 0 ? rc : finished;
}
