#include "client/remote/backend/change_queue.h"

#include <sys/eventfd.h>

#include "core/base/file.h"
#include "core/base/lock.h"

int esc_change_queue_open(struct esc_change_queue *change_queue, struct esc_err *err) {
	*change_queue = (struct esc_change_queue){ .mutex = PTHREAD_MUTEX_INITIALIZER,
						   .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	return change_queue->bell < 0 ? esc_fail_errno(err, "cannot make a descriptor") : 0;
}

void esc_change_queue_close(struct esc_change_queue *change_queue) {
	esc_fd_close(&change_queue->bell);
	esc_name_set_done(&change_queue->names);
}

void esc_change_queue_ring(const struct esc_change_queue *change_queue) {
	eventfd_write(change_queue->bell, 1);
}

void esc_change_queue_post(struct esc_change_queue *change_queue,
			   const struct esc_changes *changes) {
	if (!changes->everything && !changes->names.count)
		return;
	ESC_LOCKED(&change_queue->mutex);
	change_queue->everything |= changes->everything;
	for (size_t i = 0; !change_queue->everything && i < changes->names.count; i++)
		change_queue->everything =
			esc_name_set_add(&change_queue->names, changes->names.items[i]) < 0;
	change_queue->position++;
	esc_change_queue_ring(change_queue);
}

void esc_change_queue_take(struct esc_change_queue *change_queue, uint64_t since,
			   struct esc_arena *arena, struct esc_changes *ret) {
	ESC_LOCKED(&change_queue->mutex);
	*ret = (struct esc_changes){ .position = change_queue->position,
				     .everything = change_queue->everything ||
						   since != change_queue->delivered };
	size_t cursor = 0;
	for (const char *name; (name = esc_map_next(&change_queue->names.map, &cursor));)
		ESC_APPEND(arena, ret->names.items, ret->names.count,
			   esc_arena_copy(arena, esc_str_of(name)));
	ret->everything |= arena->exhausted;
	esc_name_set_done(&change_queue->names);
	change_queue->everything = false;
	change_queue->delivered = ret->position;
}
