/* What `run --watch` has given its command, from one set of values to the next: files whose paths
 * stay, and a mask with the secrets of every set. */
#pragma once

#include "client/cli/run/launch.h"
#include "client/os/private_dir.h"
#include "core/base/digest.h"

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

/* Makes the launch, and writes the files that differ beside those in use. Returns what has changed
 * since the last commit, or -errno. */
int esc_run_state_prepare(struct esc_run_state *kit, struct esc_launch *launch, const char **words,
			  size_t count, struct esc_err *err);
/* Replaces each of those files in one step, and removes those that are no longer wanted. */
int esc_run_state_commit(struct esc_run_state *kit, struct esc_err *err);
void esc_run_state_done(struct esc_run_state *kit);
