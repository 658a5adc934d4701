/* The HTTP server of the API. One thread moves all bytes and answers the opens and reads that the
 * caches hold. Others run the rest. escfs-serve(1) lists the limits. */
#pragma once

#include "core/base/limits.h"
#include "core/service/runtime/service.h"

#define ESC_SERVER_TIMEOUT_DEFAULT (30 * ESC_SECOND)

enum {
	ESC_CONNECTIONS_DEFAULT = 2048,
	ESC_PEER_CONNECTIONS_DEFAULT = 128,
	ESC_HEADER_BYTES_MAX = 16 * 1024,
	ESC_BODY_BYTES_MAX = 32 * ESC_MIB,
	/* A request of more bytes than this is large. It is read only for one who has logged in. */
	ESC_SMALL_REQUEST_BYTES = 32 * 1024,
	ESC_LARGE_REQUESTS_MAX = 32,
	ESC_USER_LARGE_REQUESTS_MAX = 4,
	/* Until a reply of more bytes than this has been sent, it counts as a thread of its user.
	 */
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

/* Call it before any thread exists. It blocks the signals that the server takes, and fails if this
 * build or this host cannot serve. */
int esc_server_prepare(struct esc_err *err);
/* Serves until SIGTERM or SIGINT. */
int esc_server_run(struct esc_service *service, const struct esc_server_options *options,
		   struct esc_err *err);
