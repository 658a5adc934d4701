/* Follows the values of the environment in the first operand, for `export` and `run --watch`. A
 * watch owns its client, and only the main thread uses it. */
#pragma once

#include <signal.h>

#include "client/cli/common/client.h"
#include "core/service/tree/subscription.h"

extern const struct esc_flag_spec esc_flag_ttl, esc_flag_stale;

struct esc_env_watch {
	struct esc_client client;
	struct esc_subscription *subscription;
	struct esc_update update; /* the last */
	int signal_fd;            /* receives the stop signals, which are blocked */
	sigset_t blocked;         /* the signal mask from before that */
};

#define ESC_ENV_WATCH(name)                                                                        \
	ESC_AUTO(esc_env_watch_done) struct esc_env_watch name = { .signal_fd = -1 }

/* Waits for the first values, and fails if they cannot be had. */
int esc_env_watch_open(struct esc_env_watch *watch, struct esc_cli *cli, struct esc_err *err);
/* Waits until it is time for a step. False if a signal asks us to stop. */
bool esc_env_watch_wait(const struct esc_env_watch *watch);
/* Leaves the signals to the caller, who then waits on the subscription's descriptor. */
void esc_env_watch_release_signals(struct esc_env_watch *watch);
/* Takes the next update, and warns of any new error. */
void esc_env_watch_step(struct esc_env_watch *watch);
/* Warns, once, that the update could not be used, and has it delivered again. */
void esc_env_watch_retry(struct esc_env_watch *watch, const struct esc_err *reason);
void esc_env_watch_done(struct esc_env_watch *watch);

/* Refuses the first of these flags that is given, since each needs --watch. The list ends with
 * NULL. */
int esc_refuse_unwatched(const struct esc_cli *cli, const struct esc_flag_spec *const *flags,
			 struct esc_err *err);
/* The stop signals: INT, TERM and HUP, except those that we were started to ignore. */
void esc_stop_signals(sigset_t *ret);
