/* The values of the first operand as they change, for `export` and `run --watch`. */
#pragma once

#include <signal.h>

#include "client/cli/common/client.h"
#include "core/service/tree/subscription.h"

extern const struct esc_flag_spec esc_flag_ttl, esc_flag_stale;

struct esc_feed {
	struct esc_client client;
	struct esc_subscription *subscription;
	struct esc_update update; /* the last */
	int stops;                /* has the signals that ask us to stop, which are blocked */
	sigset_t blocked;         /* before that */
};

#define ESC_FEED(name) ESC_AUTO(esc_feed_done) struct esc_feed name = { .stops = -1 }

/* Waits for the first values, and fails if they cannot be had. */
int esc_feed_open(struct esc_feed *feed, struct esc_cli *cli, struct esc_err *err);
/* Waits until it is time for a step. False if a signal asks us to stop. */
bool esc_feed_wait(const struct esc_feed *feed);
/* Leaves the signals to the caller, who then waits on the follower's descriptor. */
void esc_feed_release_signals(struct esc_feed *feed);
/* Takes the next update, and warns of any new trouble. */
void esc_feed_step(struct esc_feed *feed);
/* Warns, once, that the update could not be put to use, and has it come again. */
void esc_feed_retry(struct esc_feed *feed, const struct esc_err *reason);
void esc_feed_done(struct esc_feed *feed);

/* The usage error for the first of these flags that is given without --watch. They end with NULL.
 */
int esc_refuse_unwatched(const struct esc_cli *cli, const struct esc_flag_spec *const *flags,
			 struct esc_err *err);
/* INT, TERM and HUP, but for those that we were started to ignore. */
void esc_stop_signals(sigset_t *ret);
