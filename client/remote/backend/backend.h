/* The backend that shows a server's environments. Names, revisions, tags and values come from the
 * server. Who on this host may use them, and the log of who did, are in this host's repository.
 * One service uses it, from any of its threads. */
#pragma once

#include "client/remote/backend/watch_threads.h"

/* The options' connection and repository must outlive the backend. */
int esc_remote_open(const struct esc_remote_options *options, struct esc_backend **ret,
		    struct esc_err *err);
/* Accepts NULL. */
void esc_remote_free(struct esc_backend *backend);

/* An empty repository that keeps no policy and drops its log, for a service with no local state. */
struct esc_repository *esc_null_repo(void);
