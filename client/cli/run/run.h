/* The parts of `escfs run`, `export` and `watch`: following an environment, and starting a command
 * with its values. A watch owns its client. Only the main thread uses them. */
#pragma once

#include <signal.h>

#include "client/cli/common/cli.h"
#include "client/cli/common/client.h"
#include "client/os/child.h"
#include "client/os/private_dir.h"
#include "core/base/digest.h"
#include "core/base/map.h"
#include "core/format/variables.h"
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

/* The command that one set of values gives. Start it zeroed, but for `arena` and `root`. */
struct esc_launch {
	struct esc_arena *arena;
	const struct esc_value *root;
	struct esc_variables variables; /* the environment's own */
	struct esc_child child;
	struct esc_mask mask; /* has the secrets, but is not finished */

	size_t variable_count;
	struct esc_map names; /* of the child's variables */
};

/* Sets the variables. Give each that is a file its path before going on. */
void esc_launch_begin(struct esc_launch *launch);
/* Fills in the child's variables and arguments. */
int esc_launch_finish(struct esc_launch *launch, const char **words, size_t count,
		      struct esc_err *err);
void esc_launch_done(struct esc_launch *launch);

/* Makes the mask ready, in its arena. */
int esc_launch_finish_mask(struct esc_mask *mask, struct esc_err *err);

/* What `run --watch` has given its command, from one set of values to the next: files whose paths
 * stay the same, and a mask with the secrets of every set. */

enum esc_run_state_change {
	ESC_RUN_STATE_WORDS = 1 << 0, /* variables or arguments */
	ESC_RUN_STATE_FILES = 1 << 1,
};

/* Start it zeroed, but for the first member. */
struct esc_run_state {
	bool hides_secrets;
	struct esc_mask mask;

	struct esc_arena arena, mask_arena;
	struct esc_map secrets, files;
	struct esc_private_dir dir;
	struct esc_digest words, next_words;
};

/* Fills in the launch, and writes changed files beside those in use. Returns the
 * esc_run_state_change flags for what has changed since the last commit, or -errno. */
int esc_run_state_prepare(struct esc_run_state *state, struct esc_launch *launch,
			  const char **words, size_t count, struct esc_err *err);
/* Replaces each of those files in one step, and removes those that are no longer wanted. */
int esc_run_state_commit(struct esc_run_state *state, struct esc_err *err);
void esc_run_state_done(struct esc_run_state *state);

extern const struct esc_flag_spec esc_flag_signal, esc_flag_grace;

/* escfs run --watch. `path` is the program's. */
int esc_run_watch(struct esc_cli *cli, const char *path, bool hides_secrets, struct esc_err *err);
