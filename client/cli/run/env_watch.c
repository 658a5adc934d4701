#include "client/cli/run/env_watch.h"

#include <poll.h>
#include <sys/signalfd.h>

#include "client/cli/common/client.h"
#include "client/os/report.h"
#include "core/base/file.h"

const struct esc_flag_spec esc_flag_ttl = {
	.name = "ttl",
	.value = "DURATION",
	.help = "with --watch: how long a provider's result is reused (default 60s)"
};
const struct esc_flag_spec esc_flag_stale = {
	.name = "stale",
	.value = "DURATION",
	.help = "with --watch: how much longer, while the provider is down"
};

int esc_refuse_unwatched(const struct esc_cli *cli, const struct esc_flag_spec *const *flags,
			 struct esc_err *err) {
	for (; *flags; flags++)
		if (esc_cli_value(cli, *flags, NULL))
			return esc_fail(err, ESC_USAGE, "--%s needs --watch", (*flags)->name);
	return 0;
}

void esc_stop_signals(sigset_t *ret) {
	static const int stops[] = { SIGHUP, SIGINT, SIGTERM };
	sigemptyset(ret);
	for (size_t i = 0; i < ESC_COUNT(stops); i++) {
		struct sigaction given;
		if (sigaction(stops[i], NULL, &given) == 0 && given.sa_handler != SIG_IGN)
			sigaddset(ret, stops[i]);
	}
}

static int catch_stops(struct esc_feed *feed, struct esc_err *err) {
	sigset_t stops;
	esc_stop_signals(&stops);
	pthread_sigmask(SIG_BLOCK, &stops, &feed->blocked);
	feed->stops = signalfd(-1, &stops, SFD_CLOEXEC);
	return feed->stops < 0 ? esc_fail_errno(err, "cannot make a descriptor") : 0;
}

void esc_feed_release_signals(struct esc_feed *feed) {
	esc_fd_close(&feed->stops);
	pthread_sigmask(SIG_SETMASK, &feed->blocked, NULL);
}

bool esc_feed_wait(const struct esc_feed *feed) {
	struct pollfd waits[] = { { .fd = feed->stops, .events = POLLIN },
				  { .fd = esc_subscription_fd(feed->subscription),
				    .events = POLLIN } };
	(void)poll(waits, ESC_COUNT(waits), -1);
	return !waits[0].revents;
}

/* The providers' threads start here, and must take none of our signals. */
static void step(struct esc_feed *feed) {
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	esc_subscription_step(feed->subscription, &feed->update);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

int esc_feed_open(struct esc_feed *feed, struct esc_cli *cli, struct esc_err *err) {
	static const struct esc_flag_spec *const terms[] = { &esc_flag_ttl, &esc_flag_stale, NULL };
	struct esc_client *client = &feed->client;
	const struct esc_update *update = &feed->update;
	struct esc_ref ref;
	int rc = esc_ttl_flags_read(cli, terms, client, err);
	if (rc == 0)
		rc = esc_reference_open(client, cli, ESC_TO_USE, &ref, err);
	if (rc == 0)
		rc = esc_client_mirror(client, false, NULL, err);
	if (rc == 0)
		rc = catch_stops(feed, err);
	if (rc == 0)
		rc = esc_subscription_new(client->service, &client->caller, &ref,
					  &feed->subscription, err);
	while (rc == 0 && update->turn != ESC_RENEWED) {
		if (!esc_feed_wait(feed))
			return esc_fail(err, -EINTR, "interrupted");
		step(feed);
		rc = update->failure;
		*err = update->trouble;
		esc_buf_add(&cli->diagnostics, update->diagnostics);
	}
	return rc;
}

void esc_feed_step(struct esc_feed *feed) {
	const struct esc_update *update = &feed->update;
	step(feed);
	ESC_BUF(diagnostics);
	esc_buf_add(&diagnostics, update->diagnostics);
	esc_report_diagnostics(&diagnostics);
	bool keeps = update->failure && update->root != &esc_empty_object;
	if (update->trouble.msg[0])
		esc_report_warning("%s%s", update->trouble.msg,
				   keeps ? "; keeping the last values" : "");
}

void esc_feed_retry(struct esc_feed *feed, const struct esc_err *reason) {
	if (esc_subscription_retry(feed->subscription, &feed->update, reason))
		esc_report_warning("%s; trying again", reason->msg);
}

void esc_feed_done(struct esc_feed *feed) {
	esc_subscription_free(feed->subscription);
	esc_client_done(&feed->client);
	esc_fd_close(&feed->stops);
}
