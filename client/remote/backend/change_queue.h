/* The news that a mirror has for its one reader. Threads may share it. */
#pragma once

#include "core/service/runtime/cache.h"

struct esc_bulletin {
	pthread_mutex_t mutex;
	int bell; /* can be read from when there is news */
	_Atomic uint64_t position;
	uint64_t delivered; /* the position that the reader was last given */
	bool everything;
	struct esc_name_set names;
};

int esc_bulletin_open(struct esc_bulletin *bulletin, struct esc_err *err);
void esc_bulletin_close(struct esc_bulletin *bulletin);
void esc_bulletin_post(struct esc_bulletin *bulletin, const struct esc_news *news);
void esc_bulletin_ring(const struct esc_bulletin *bulletin);
void esc_bulletin_take(struct esc_bulletin *bulletin, uint64_t since, struct esc_arena *arena,
		       struct esc_news *ret);
