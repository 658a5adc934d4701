#include "client/remote/backend/change_queue.h"

#include <sys/eventfd.h>

#include "core/base/file.h"
#include "core/base/lock.h"

int esc_bulletin_open(struct esc_bulletin *bulletin, struct esc_err *err) {
	*bulletin = (struct esc_bulletin){ .mutex = PTHREAD_MUTEX_INITIALIZER,
					   .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	return bulletin->bell < 0 ? esc_fail_errno(err, "cannot make a descriptor") : 0;
}

void esc_bulletin_close(struct esc_bulletin *bulletin) {
	esc_fd_close(&bulletin->bell);
	esc_name_set_done(&bulletin->names);
}

void esc_bulletin_ring(const struct esc_bulletin *bulletin) {
	eventfd_write(bulletin->bell, 1);
}

void esc_bulletin_post(struct esc_bulletin *bulletin, const struct esc_news *news) {
	if (!news->everything && !news->names.count)
		return;
	ESC_LOCKED(&bulletin->mutex);
	bulletin->everything |= news->everything;
	for (size_t i = 0; !bulletin->everything && i < news->names.count; i++)
		bulletin->everything = esc_name_set_add(&bulletin->names, news->names.items[i]) < 0;
	bulletin->position++;
	esc_bulletin_ring(bulletin);
}

void esc_bulletin_take(struct esc_bulletin *bulletin, uint64_t since, struct esc_arena *arena,
		       struct esc_news *ret) {
	ESC_LOCKED(&bulletin->mutex);
	*ret = (struct esc_news){ .position = bulletin->position,
				  .everything =
					  bulletin->everything || since != bulletin->delivered };
	size_t cursor = 0;
	for (const char *name; (name = esc_map_next(&bulletin->names.map, &cursor));)
		ESC_APPEND(arena, ret->names.items, ret->names.count,
			   esc_arena_copy(arena, esc_str_of(name)));
	ret->everything |= arena->exhausted;
	esc_name_set_done(&bulletin->names);
	bulletin->everything = false;
	bulletin->delivered = ret->position;
}
