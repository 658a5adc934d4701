/* Who is at the other end of a connection, as the kernel tells it. */
#pragma once

#include <netinet/in.h>

#include "core/api/http/workers.h"

struct esc_remote {
	/* The same for all that count as one: a local user, an IPv4 address or an IPv6 /64. */
	esc_lane lane;
	char address[INET6_ADDRSTRLEN + 16];
	bool is_local;
	/* It is in a container, so its credentials say nothing of who it is here. */
	bool is_foreign;
	struct esc_caller caller; /* if it is local */
};

/* False if it has gone, or memory is short. */
bool esc_remote_identify(int fd, struct esc_arena *arena, struct esc_remote *ret);
