/* The news that a mirror has for its one reader. Threads may share it. */
#pragma once

#include "core/service/runtime/cache.h"

struct esc_change_queue {
	pthread_mutex_t mutex;
	int bell; /* can be read from when there is news */
	_Atomic uint64_t position;
	uint64_t delivered; /* the position that the reader was last given */
	bool everything;
	struct esc_name_set names;
};

int esc_change_queue_open(struct esc_change_queue *change_queue, struct esc_err *err);
void esc_change_queue_close(struct esc_change_queue *change_queue);
void esc_change_queue_post(struct esc_change_queue *change_queue,
			   const struct esc_changes *changes);
void esc_change_queue_ring(const struct esc_change_queue *change_queue);
void esc_change_queue_take(struct esc_change_queue *change_queue, uint64_t since,
			   struct esc_arena *arena, struct esc_changes *ret);
