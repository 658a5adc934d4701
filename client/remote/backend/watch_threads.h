/* The threads that bring a mirror its news: one from the service's feed, and one from this host's
 * own source. */
#pragma once

#include "client/remote/backend/catalog_cache.h"
#include "client/remote/backend/change_queue.h"
#include "client/remote/backend/mirror.h"

struct esc_watch_threads {
	const struct esc_mirror_options *options;
	struct esc_catalog_cache *catalog_cache;
	struct esc_change_queue *change_queue;

	atomic_bool is_stopping;
	int stop, local_changes; /* descriptors */
	pthread_t threads[2];
	size_t thread_count;
	uint64_t position; /* in the service's feed */

	pthread_mutex_t mutex;
	atomic_int failure; /* why nothing may be served, or 0 */
	struct esc_err reason;
};

/* Fill in the first three fields. Call esc_watch_threads_stop() whatever the result. */
int esc_watch_threads_start(struct esc_watch_threads *watch_threads, struct esc_err *err);
void esc_watch_threads_stop(struct esc_watch_threads *watch_threads);
/* Fails while the service refuses the token, or has been away for too long. */
int esc_watch_threads_check(struct esc_watch_threads *watch_threads, struct esc_err *err);
