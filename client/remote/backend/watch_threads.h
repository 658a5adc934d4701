/* The two threads that fill a remote backend's change queue: one follows the server, and one this
 * host's repository. The first also chooses between the server's change feed and polling. */
#pragma once

#include "client/remote/backend/catalog_cache.h"
#include "client/remote/backend/change_queue.h"

struct esc_remote_options {
	struct esc_conn *conn;
	struct esc_repository *repo; /* the same as the service's */
	int64_t ttl;                 /* how soon a change shows, if the server has no change feed */
	int64_t offline;             /* how long what is known is served while the server is away */
};

struct esc_watch_threads {
	struct esc_remote_options options;
	_Atomic int64_t *poll_ttl; /* the backend's */
	struct esc_catalog_cache *catalog;
	struct esc_change_queue *queue;
	/* The server may refuse to list or outline a name that exists, so existence takes a request
	 * of its own. True of escfs, which is assumed until the server proves to have no change
	 * feed. */
	atomic_bool hides_names;

	atomic_bool is_stopping;
	int stop, local_changes; /* descriptors */
	pthread_t threads[2];
	size_t thread_count;
	uint64_t position; /* in the server's feed */

	pthread_mutex_t mutex;
	atomic_int failure; /* why nothing may be served, or 0 */
	struct esc_err reason;
};

/* Set the first five members and the mutex, and the descriptors to -1. Call
 * esc_watch_threads_stop() whatever the result. */
int esc_watch_threads_start(struct esc_watch_threads *watch, struct esc_err *err);
void esc_watch_threads_stop(struct esc_watch_threads *watch);
/* Fails while the server refuses the token, or has been away for too long. */
int esc_watch_threads_check(struct esc_watch_threads *watch, struct esc_err *err);
