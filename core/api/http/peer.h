/* Who is at the other end of a connection, as the kernel tells it. */
#pragma once

#include <netinet/in.h>

#include "core/api/http/options.h"
#include "core/base/arena.h"
#include "core/model/policy.h"

/* What a key of the server's thread pool stands for. */
enum esc_queue_kind {
	ESC_QUEUE_PUBLIC,
	ESC_QUEUE_MAINTENANCE,
	ESC_QUEUE_USER,
	ESC_QUEUE_ADDRESS,
};

static inline uint64_t esc_queue_key(enum esc_queue_kind kind, uint64_t number) {
	return (uint64_t)kind << 56 | (number & ((UINT64_C(1) << 56) - 1));
}

struct esc_peer {
	/* Its key in the thread pool and the limits: a local user, an IPv4 address or an IPv6 /64.
	 */
	uint64_t key;
	char address[INET6_ADDRSTRLEN + 16];
	bool is_local;
	/* In another namespace, so its uid says nothing of who it is on this host. */
	bool is_foreign;
	struct esc_caller caller; /* if it is local */
};

/* False if the peer has gone, or memory is short. */
bool esc_peer_identify(int fd, struct esc_arena *arena, struct esc_peer *ret);
