/* The changes that a remote backend has yet to give its service. It copies the names. Any thread
 * may post, and one at a time takes. */
#pragma once

#include "core/service/runtime/cache.h"

struct esc_change_queue {
	pthread_mutex_t mutex;
	int event; /* readable when there are changes */
	_Atomic uint64_t position;
	uint64_t delivered; /* the position that the reader was last given */
	bool everything;
	struct esc_name_set names;
};

int esc_change_queue_open(struct esc_change_queue *queue, struct esc_err *err);
void esc_change_queue_close(struct esc_change_queue *queue);
void esc_change_queue_post(struct esc_change_queue *queue, const struct esc_changes *changes);
void esc_change_queue_signal(const struct esc_change_queue *queue);
void esc_change_queue_take(struct esc_change_queue *queue, uint64_t since, struct esc_arena *arena,
			   struct esc_changes *ret);
