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

static struct rejection *add(struct esc_write_errors *write_errors, const struct esc_name *name) {
	struct rejection *rejection = calloc(1, sizeof(*rejection));
	if (!rejection)
		return NULL;
	rejection->name = *name;
	if (esc_map_put(&write_errors->by_name, esc_str_of(rejection->name.text), rejection) == 0)
		return rejection;
	free(rejection);
	return NULL;
}

bool esc_write_errors_set(struct esc_write_errors *write_errors, const struct esc_record *record,
			  struct esc_str reason) {
	ESC_LOCKED(&write_errors->mutex);
	struct rejection *rejection =
		esc_map_get(&write_errors->by_name, esc_str_of(record->name.text));
	if (!reason.len && (!rejection || !rejection->reason.len))
		return false;
	if (!rejection)
		rejection = add(write_errors, &record->name);
	if (!rejection)
		return false;
	rejection->id = record->id;
	rejection->latest = record->latest;
	esc_arena_done(&rejection->arena);
	rejection->reason = esc_arena_copy(&rejection->arena, reason);
	return true;
}

void esc_write_errors_get(struct esc_write_errors *write_errors, const struct esc_record *record,
			  struct esc_buf *buf) {
	ESC_LOCKED(&write_errors->mutex);
	const struct rejection *rejection =
		esc_map_get(&write_errors->by_name, esc_str_of(record->name.text));
	if (rejection && esc_id_eq(&rejection->id, &record->id) &&
	    rejection->latest == record->latest)
		esc_buf_add(buf, rejection->reason);
}

void esc_write_errors_done(struct esc_write_errors *write_errors) {
	size_t cursor = 0;
	for (struct rejection *rejection;
	     (rejection = esc_map_next(&write_errors->by_name, &cursor));) {
		esc_arena_done(&rejection->arena);
		free(rejection);
	}
	esc_map_done(&write_errors->by_name);
}
