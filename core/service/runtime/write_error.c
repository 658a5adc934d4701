#include "core/service/runtime/write_error.h"

#include <stdlib.h>

#include "core/base/lock.h"

struct rejection {
	struct esc_name name;
	struct esc_id id;
	uint32_t latest;
	struct esc_arena arena;
	struct esc_str reason;
};

static struct rejection *add(struct esc_rejections *rejections, const struct esc_name *name) {
	struct rejection *rejection = calloc(1, sizeof(*rejection));
	if (!rejection)
		return NULL;
	rejection->name = *name;
	if (esc_map_put(&rejections->by_name, esc_str_of(rejection->name.text), rejection) == 0)
		return rejection;
	free(rejection);
	return NULL;
}

bool esc_rejections_set(struct esc_rejections *rejections, const struct esc_record *record,
			struct esc_str reason) {
	ESC_LOCKED(&rejections->mutex);
	struct rejection *rejection =
		esc_map_get(&rejections->by_name, esc_str_of(record->name.text));
	if (!reason.len && (!rejection || !rejection->reason.len))
		return false;
	if (!rejection)
		rejection = add(rejections, &record->name);
	if (!rejection)
		return false;
	rejection->id = record->id;
	rejection->latest = record->latest;
	esc_arena_done(&rejection->arena);
	rejection->reason = esc_arena_copy(&rejection->arena, reason);
	return true;
}

void esc_rejections_get(struct esc_rejections *rejections, const struct esc_record *record,
			struct esc_buf *buf) {
	ESC_LOCKED(&rejections->mutex);
	const struct rejection *rejection =
		esc_map_get(&rejections->by_name, esc_str_of(record->name.text));
	if (rejection && esc_id_eq(&rejection->id, &record->id) &&
	    rejection->latest == record->latest)
		esc_buf_add(buf, rejection->reason);
}

void esc_rejections_done(struct esc_rejections *rejections) {
	size_t cursor = 0;
	for (struct rejection *rejection;
	     (rejection = esc_map_next(&rejections->by_name, &cursor));) {
		esc_arena_done(&rejection->arena);
		free(rejection);
	}
	esc_map_done(&rejections->by_name);
}
