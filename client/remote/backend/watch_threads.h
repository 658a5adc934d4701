/* The threads that bring a mirror its news: one from the service's feed, and one from this host's
 * own source. */
#pragma once

#include "client/remote/backend/catalog_cache.h"
#include "client/remote/backend/change_queue.h"
#include "client/remote/backend/mirror.h"

struct esc_ears {
	const struct esc_mirror_options *options;
	struct esc_atlas *atlas;
	struct esc_bulletin *bulletin;

	atomic_bool is_stopping;
	int stop, home_news; /* descriptors */
	pthread_t threads[2];
	size_t thread_count;
	uint64_t position; /* in the service's feed */

	pthread_mutex_t mutex;
	atomic_int failure; /* why nothing may be served, or 0 */
	struct esc_err reason;
};

/* Fill in the first three fields. Call esc_ears_stop() whatever the result. */
int esc_ears_start(struct esc_ears *ears, struct esc_err *err);
void esc_ears_stop(struct esc_ears *ears);
/* Fails while the service refuses the token, or has been away for too long. */
int esc_ears_check(struct esc_ears *ears, struct esc_err *err);
