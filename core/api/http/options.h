/* The server's limits and options. escfs-serve(1) describes them. */
#pragma once

#include "core/base/clock.h"
#include "core/base/limits.h"

#define ESC_SERVER_TIMEOUT_DEFAULT (30 * ESC_SECOND)

enum {
	ESC_CONNECTIONS_DEFAULT = 2048,
	ESC_PEER_CONNECTIONS_DEFAULT = 128,
	ESC_HEADER_BYTES_MAX = 16 * 1024,
	ESC_BODY_BYTES_MAX = 32 * ESC_MIB,
	/* A request of more bytes than this is large. Its sender must log in first. */
	ESC_SMALL_REQUEST_BYTES = 32 * 1024,
	ESC_LARGE_REQUESTS_MAX = 32,
	ESC_USER_LARGE_REQUESTS_MAX = 4,
	/* A larger reply counts as one of its user's threads until it has been sent. */
	ESC_SMALL_REPLY_BYTES = ESC_MIB,
	ESC_THREADS_MAX = 256,
	ESC_USER_THREADS_MAX = 16,
	/* Of one address, in a minute. */
	ESC_FAILED_LOGINS_MAX = 10,
};

struct esc_server_options {
	const char **addresses; /* HOST:PORT, unix:PATH or systemd */
	size_t address_count;
	const char *certificate, *key; /* files; both or neither */
	int64_t timeout;               /* for a whole request, and for a whole reply */
	uint32_t connections_max, peer_connections_max;
	void (*report)(const char *message);
	/* Is called once every address listens. */
	void (*ready)(void *context);
	void *context;
};
