/* Follows the values of the environment in the first operand, for `export` and `run --watch`. A
 * watch owns its client, and only the main thread uses it. */
#include "client/cli/run/run.h"

#include <poll.h>
#include <sys/signalfd.h>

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
	static const int numbers[] = { SIGHUP, SIGINT, SIGTERM };
	sigemptyset(ret);
	for (size_t i = 0; i < ESC_COUNT(numbers); i++) {
		struct sigaction given;
		if (sigaction(numbers[i], NULL, &given) == 0 && given.sa_handler != SIG_IGN)
			sigaddset(ret, numbers[i]);
	}
}

static int catch_stop_signals(struct esc_env_watch *watch, struct esc_err *err) {
	sigset_t signals;
	esc_stop_signals(&signals);
	pthread_sigmask(SIG_BLOCK, &signals, &watch->blocked);
	watch->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
	return watch->signal_fd < 0 ? esc_fail_errno(err, "cannot make a descriptor") : 0;
}

void esc_env_watch_release_signals(struct esc_env_watch *watch) {
	esc_fd_close(&watch->signal_fd);
	pthread_sigmask(SIG_SETMASK, &watch->blocked, NULL);
}

bool esc_env_watch_wait(const struct esc_env_watch *watch) {
	struct pollfd waits[] = { { .fd = watch->signal_fd, .events = POLLIN },
				  { .fd = esc_subscription_fd(watch->subscription),
				    .events = POLLIN } };
	(void)poll(waits, ESC_COUNT(waits), -1);
	return !waits[0].revents;
}

/* The providers' threads start here, and must take none of our signals. */
static void step(struct esc_env_watch *watch) {
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	esc_subscription_step(watch->subscription, &watch->update);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

int esc_env_watch_open(struct esc_env_watch *watch, struct esc_cli *cli, struct esc_err *err) {
	static const struct esc_flag_spec *const flags[] = { &esc_flag_ttl, &esc_flag_stale, NULL };
	struct esc_client *client = &watch->client;
	const struct esc_update *update = &watch->update;
	struct esc_ref ref;
	int rc = esc_ttl_flags_read(cli, flags, client, err);
	if (rc == 0)
		rc = esc_reference_open(client, cli, &ref, err);
	if (rc == 0)
		rc = esc_client_start_service(client, false, err);
	if (rc == 0)
		rc = catch_stop_signals(watch, err);
	if (rc == 0)
		rc = esc_subscription_new(client->service, &client->caller, &ref,
					  &watch->subscription, err);
	while (rc == 0 && update->turn != ESC_RENEWED) {
		if (!esc_env_watch_wait(watch))
			return esc_fail(err, -EINTR, "interrupted");
		step(watch);
		rc = update->failure;
		*err = update->trouble;
		esc_buf_add(&cli->diagnostics, update->diagnostics);
	}
	return rc;
}

void esc_env_watch_step(struct esc_env_watch *watch) {
	const struct esc_update *update = &watch->update;
	step(watch);
	ESC_BUF(diagnostics);
	esc_buf_add(&diagnostics, update->diagnostics);
	esc_report_diagnostics(&diagnostics);
	bool keeps = update->failure && update->root != &esc_empty_object;
	if (update->trouble.msg[0])
		esc_report_warning("%s%s", update->trouble.msg,
				   keeps ? "; keeping the last values" : "");
}

void esc_env_watch_retry(struct esc_env_watch *watch, const struct esc_err *reason) {
	if (esc_subscription_retry(watch->subscription, &watch->update, reason))
		esc_report_warning("%s; trying again", reason->msg);
}

void esc_env_watch_done(struct esc_env_watch *watch) {
	esc_subscription_free(watch->subscription);
	esc_client_done(&watch->client);
	esc_fd_close(&watch->signal_fd);
}
