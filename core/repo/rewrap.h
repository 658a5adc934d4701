/* Putting a store under another master key. One commit puts the new key in force; from then on no
 * environment can be made under another. Each data key is then rewrapped by a commit of its own,
 * and a last one ends the rotation. Between any two, both master keys together open everything. */
#pragma once

#include "core/repo/items/meta.h"

struct esc_key_share {
	struct esc_key_label label;
	size_t count; /* of environments */
};

struct esc_key_shares {
	struct esc_key_share *items; /* the first is that of the key in force */
	size_t count;
};

/* It asks no key service. The result lives as long as the keying. */
int esc_key_state_count(struct esc_key_state *keying, struct esc_key_shares *ret,
			struct esc_err *err);

/* These two return ESC_CAS_FAILED, with no message, if another process has begun or ended a
 * rotation since the keying was read. Read it again after either. */
int esc_rewrap_begin(const struct esc_key_state *keying, const struct esc_choice *next,
		     const struct esc_event *event, struct esc_err *err);
int esc_rewrap_end(const struct esc_key_state *keying, const struct esc_event *event,
		   struct esc_err *err);
/* Brings every data key under the key in force. ESC_CAS_FAILED as above. It goes on past a damaged
 * record, and then fails. */
int esc_rewrap_all(const struct esc_key_state *keying, struct esc_err *err);
