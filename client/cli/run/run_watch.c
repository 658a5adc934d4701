/* escfs run --watch: restarts or signals the command when its values change. */

#include <sys/epoll.h>

#include "client/cli/run/env_watch.h"
#include "client/cli/run/run.h"
#include "client/os/report.h"
#include "core/base/duration.h"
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
	struct esc_feed *items;
	size_t count;
	int fd;                /* readable when one of them has an update */
	struct esc_feed *last; /* the one that had the last update */
};

struct rerun {
	struct esc_cli *cli;
	const char *path;
	int signal; /* 0 to restart */
	int64_t grace;
	struct envs *feeds;
	struct esc_keeper *keeper;
	struct esc_run_state *kit;
};

static int envs_open(struct envs *feeds, struct esc_cli *cli, struct esc_err *err) {
	size_t count = 0;
	for (size_t cursor = 0; esc_cli_next_env(cli, &cursor);)
		count++;
	feeds->items = ESC_NEW(&cli->arena, struct esc_feed, count);
	if (!feeds->items)
		return esc_fail_memory(err);
	feeds->fd = epoll_create1(EPOLL_CLOEXEC);
	if (feeds->fd < 0)
		return esc_fail_errno(err, "cannot make a descriptor");
	for (size_t cursor = 0; esc_cli_next_env(cli, &cursor);) {
		struct esc_feed *feed = &feeds->items[feeds->count++];
		feed->stops = -1;
		int rc = esc_feed_open(feed, cli, err);
		if (rc != 0)
			return rc;
		struct epoll_event event = { .events = EPOLLIN, .data.ptr = feed };
		if (epoll_ctl(feeds->fd, EPOLL_CTL_ADD, esc_subscription_fd(feed->subscription),
			      &event) < 0)
			return esc_fail_errno(err, "cannot wait for changes");
	}
	return 0;
}

static const struct esc_value *envs_merge(const struct envs *feeds, struct esc_arena *arena) {
	const struct esc_value *merged = NULL;
	for (size_t i = 0; i < feeds->count; i++)
		merged = esc_merge(arena, feeds->items[i].update.root, merged);
	return merged;
}

/* Last first, since each puts back the signal mask that it found. */
static void envs_release_signals(struct envs *feeds) {
	for (size_t i = feeds->count; i-- > 0;)
		esc_feed_release_signals(&feeds->items[i]);
}

static enum esc_turn envs_step(struct envs *feeds) {
	struct epoll_event event;
	if (epoll_wait(feeds->fd, &event, 1, 0) != 1)
		return ESC_UNCHANGED;
	feeds->last = event.data.ptr;
	esc_feed_step(feeds->last);
	return feeds->last->update.turn;
}

static void envs_done(struct envs *feeds) {
	for (size_t i = feeds->count; i-- > 0;)
		esc_feed_done(&feeds->items[i]);
	esc_fd_close(&feeds->fd);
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

static int read_flags(struct rerun *rerun, struct esc_err *err) {
	const char *signal = esc_cli_value(rerun->cli, &esc_flag_signal, NULL);
	const char *grace = esc_cli_value(rerun->cli, &esc_flag_grace, DEFAULT_GRACE);
	rerun->signal = signal ? signal_named(signal) : 0;
	if (signal && !rerun->signal)
		return esc_fail(err, ESC_USAGE,
				"unknown signal %s; write a name such as HUP or USR1",
				ESC_QUOTE_TEXT(signal));
	if (strcmp(grace, "0") != 0 && !esc_duration_parse(esc_str_of(grace), &rerun->grace))
		return esc_fail(err, ESC_USAGE, "invalid --grace %s; write a duration such as 30s",
				ESC_QUOTE_TEXT(grace));
	return 0;
}

static int prepare(const struct rerun *rerun, struct esc_launch *launch, struct esc_err *err) {
	launch->root = envs_merge(rerun->feeds, launch->arena);
	if (launch->arena->exhausted)
		return esc_fail_memory(err);
	launch->child.path = rerun->path;
	return esc_run_state_prepare(rerun->kit, launch, rerun->cli->operands + 1,
				     rerun->cli->operand_count - 1, err);
}

static int start(const struct rerun *rerun, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_AUTO(esc_launch_done) struct esc_launch launch = { .arena = &arena };
	int rc = prepare(rerun, &launch, err);
	if (rc >= 0)
		rc = esc_run_state_commit(rerun->kit, err);
	envs_release_signals(rerun->feeds);
	if (rc == 0)
		rc = esc_job_open(&rerun->keeper->job, !rerun->kit->hides_secrets, err);
	if (rc == 0)
		rc = esc_keeper_open(rerun->keeper,
				     rerun->kit->hides_secrets ? &rerun->kit->mask : NULL, err);
	return rc < 0 ? rc : esc_keeper_start(rerun->keeper, &launch.child, err);
}

/* Whatever may fail is done while the child still runs. */
static int renew(const struct rerun *rerun, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_AUTO(esc_launch_done) struct esc_launch launch = { .arena = &arena };
	struct esc_err reason = { 0 };
	int changes = prepare(rerun, &launch, &reason);
	if (changes < 0)
		esc_feed_retry(rerun->feeds->last, &reason);
	if (changes <= 0 || (!rerun->signal && !esc_keeper_stop(rerun->keeper, rerun->grace)))
		return 0;
	int rc = esc_run_state_commit(rerun->kit, err);
	if (rc < 0 || !rerun->signal)
		return rc < 0 ? rc : esc_keeper_start(rerun->keeper, &launch.child, err);
	if (changes & ESC_RUN_STATE_WORDS)
		esc_report_warning(
			"the command's variables or arguments have changed, but it keeps "
			"those that it was started with");
	esc_keeper_signal(rerun->keeper, rerun->signal);
	return 0;
}

/* An environment whose results have expired brings an update of its own once they are renewed. */
static bool are_whole(const struct envs *feeds) {
	for (size_t i = 0; i < feeds->count; i++)
		if (feeds->items[i].update.root->flags & ESC_HOLDS_UNKNOWN)
			return false;
	return true;
}

static int follow(const struct rerun *rerun, struct esc_err *err) {
	int rc = 0;
	while (rc == 0 && esc_keeper_wait(rerun->keeper, rerun->feeds->fd)) {
		enum esc_turn turn = envs_step(rerun->feeds);
		if (turn == ESC_RENEWED && are_whole(rerun->feeds))
			rc = renew(rerun, err);
		else if (turn == ESC_EXPIRED)
			esc_report_warning("a result has expired or been refused, and could not be "
					   "renewed yet");
		else if (turn == ESC_WITHDRAWN)
			rc = esc_fail(err, -EACCES,
				      "stopped the command, whose values may no longer be read");
	}
	return rc;
}

int esc_rerun(struct esc_cli *cli, const char *path, bool hides_secrets, struct esc_err *err) {
	ESC_AUTO(envs_done) struct envs feeds = { .fd = -1 };
	ESC_AUTO(esc_run_state_done) struct esc_run_state kit = { .hides_secrets = hides_secrets };
	ESC_KEEPER(keeper);
	struct rerun rerun = {
		.cli = cli, .path = path, .feeds = &feeds, .keeper = &keeper, .kit = &kit
	};
	int rc = read_flags(&rerun, err);
	if (rc == 0)
		rc = envs_open(&feeds, cli, err);
	if (rc == 0)
		rc = start(&rerun, err);
	if (rc != 0)
		return rc;
	rc = follow(&rerun, err);
	/* Also if the command has ended: what it started would keep values that no one follows. */
	(void)esc_keeper_stop(&keeper, rerun.grace);
	int finished = esc_keeper_finish(&keeper, &cli->status, err);
	return rc < 0 ? rc : finished;
}
