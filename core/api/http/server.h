/* The HTTP server of the ESC API and the RPC. An event loop does all I/O, and answers the opens and
 * reads that the caches hold. A thread pool runs the rest. It borrows the service and options. */
#pragma once

#include "core/api/http/options.h"
#include "core/service/runtime/service.h"

/* Call it before any thread exists. It blocks the signals that the server takes, and fails if this
 * build or this host cannot serve. */
int esc_server_prepare(struct esc_err *err);
/* Serves until SIGTERM or SIGINT. */
int esc_server_run(struct esc_service *service, const struct esc_server_options *options,
		   struct esc_err *err);
