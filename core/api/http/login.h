/* Who sends a request. For any thread. */
#pragma once

#include "core/api/http/state.h"

/* The token's user or, with no token at all, the local peer. What is held keeps the caller valid.
 * A refusal is -EKEYREJECTED, and says how long the address is held back, if it is. */
int esc_login(struct esc_server *server, const struct esc_peer *peer, struct esc_str token,
	      struct esc_cached **ret_held, struct esc_caller *ret, int64_t *ret_wait,
	      struct esc_err *err);
/* The same from the caches alone. If it fails, that is no refusal, and counts as none. */
bool esc_login_nonblocking(struct esc_server *server, const struct esc_peer *peer,
			   struct esc_str token, struct esc_cached **ret_held,
			   struct esc_caller *ret);
