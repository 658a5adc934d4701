#include "client/remote/backend/change_queue.h"

#include <sys/eventfd.h>

#include "core/base/file.h"
#include "core/base/thread.h"

int esc_change_queue_open(struct esc_change_queue *queue, struct esc_err *err) {
	*queue = (struct esc_change_queue){ .mutex = PTHREAD_MUTEX_INITIALIZER,
					    .event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	return queue->event < 0 ? esc_fail_errno(err, "cannot make a descriptor") : 0;
}

void esc_change_queue_close(struct esc_change_queue *queue) {
	esc_fd_close(&queue->event);
	esc_name_set_done(&queue->names);
}

void esc_change_queue_signal(const struct esc_change_queue *queue) {
	eventfd_write(queue->event, 1);
}

void esc_change_queue_post(struct esc_change_queue *queue, const struct esc_changes *changes) {
	if (!changes->everything && !changes->names.count)
		return;
	ESC_LOCKED(&queue->mutex);
	queue->everything |= changes->everything;
	for (size_t i = 0; !queue->everything && i < changes->names.count; i++)
		queue->everything = esc_name_set_add(&queue->names, changes->names.items[i]) < 0;
	queue->position++;
	esc_change_queue_signal(queue);
}

void esc_change_queue_take(struct esc_change_queue *queue, uint64_t since, struct esc_arena *arena,
			   struct esc_changes *ret) {
	ESC_LOCKED(&queue->mutex);
	*ret = (struct esc_changes){ .position = queue->position,
				     .everything = queue->everything || since != queue->delivered };
	size_t cursor = 0;
	for (const char *name; (name = esc_map_next(&queue->names.map, &cursor));)
		ESC_APPEND(arena, ret->names.items, ret->names.count,
			   esc_arena_copy(arena, esc_str_of(name)));
	ret->everything |= arena->exhausted;
	esc_name_set_done(&queue->names);
	queue->everything = false;
	queue->delivered = ret->position;
}
