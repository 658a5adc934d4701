/* Rotating the master key. One commit makes the new key active; from then on no environment can be
 * created under another. Each data key is then rewrapped in a commit of its own, and a last commit
 * ends the rotation. At every step, the two master keys together open everything.
 * Other processes may use the store meanwhile. A key state has one user at a time. */
#pragma once

#include "core/repo/items/meta.h"

struct esc_key_usage {
	struct esc_key_label label;
	size_t count; /* of environments */
};

struct esc_key_usages {
	struct esc_key_usage *items; /* the first is for the active key */
	size_t count;
};

/* Counts the environments under each master key, without calling a key service. The result lives as
 * long as the state. */
int esc_key_state_count(struct esc_key_state *state, struct esc_key_usages *ret,
			struct esc_err *err);

/* These two return ESC_CAS_FAILED, with no message, if another process has begun or ended a
 * rotation since the state was read. Read the state again after either. */
int esc_rewrap_begin(const struct esc_key_state *state, const struct esc_key_ref *next,
		     const struct esc_event *event, struct esc_err *err);
int esc_rewrap_end(const struct esc_key_state *state, const struct esc_event *event,
		   struct esc_err *err);
/* Rewraps every data key under the active master key. ESC_CAS_FAILED as above. It goes on past a
 * damaged record, and fails at the end. */
int esc_rewrap_all(const struct esc_key_state *state, struct esc_err *err);
