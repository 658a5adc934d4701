/* Copies a child's output to ours, with secrets masked. The mask is borrowed, and one thread
 * uses a relay. */
#pragma once

#include <signal.h>

#include "core/format/mask.h"

struct esc_relay_stream {
	int from, to;  /* a pipe, or -1 once it is closed; and a standard descriptor */
	int child_end; /* the child's end of the pipe, or -1 */
	struct esc_masker masker;
	int64_t pause_at; /* when it counts as quiet, or 0 */
};

struct esc_relay {
	struct esc_relay_stream streams[2];
	size_t count;
	int failure; /* the first -errno that lost output, other than a reader's leaving */
};

/* A zeroed relay copies nothing, and leaves the child our descriptors. */
int esc_relay_open(struct esc_relay *relay, const struct esc_mask *mask);
/* After the fork: the child takes the pipes as its output, and the parent lets go of those ends
 * once it has started its last child. */
int esc_relay_attach(const struct esc_relay *relay);
void esc_relay_detach(struct esc_relay *relay);

/* Waits, with that signal mask, for output, a signal or the deadline, and copies what there is.
 * Returns whether `other`, which may be -1, can be read from: that ends the wait too. */
bool esc_relay_step(struct esc_relay *relay, const sigset_t *signals, int other, int64_t deadline);
/* Copies what has been written so far. */
void esc_relay_drain(struct esc_relay *relay);
/* Whether anything can still write to it. */
bool esc_relay_is_open(const struct esc_relay *relay);
void esc_relay_done(struct esc_relay *relay);
