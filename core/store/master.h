/* The master key, which wraps every other key. It may be kept where escfs cannot read it, so it is
 * known only by what it does. It may be shared by threads. */
#pragma once

#include "core/store/key.h"

struct esc_master {
	const struct esc_master_ops *ops;
	const char *whereabouts; /* for messages */
};

struct esc_master_ops {
	int (*wrap)(struct esc_master *master, struct esc_str purpose, const struct esc_key *key,
		    struct esc_arena *arena, struct esc_str *ret, struct esc_err *err);
	/* -EBADMSG, with no message, if this key did not wrap it for this purpose. */
	int (*unwrap)(struct esc_master *master, struct esc_str purpose, struct esc_str wrapped,
		      struct esc_key *ret, struct esc_err *err);
	void (*destroy)(struct esc_master *master);
};

static inline void esc_master_free(struct esc_master *master) {
	if (master)
		master->ops->destroy(master);
}
