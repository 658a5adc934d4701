#include "core/service/runtime/write_error.h"

#include <stdlib.h>

#include "core/base/thread.h"

struct write_error {
	struct esc_name name;
	struct esc_id id;
	uint32_t latest;
	struct esc_arena arena;
	struct esc_str reason;
};

static struct write_error *add(struct esc_write_errors *write_errors, const struct esc_name *name) {
	struct write_error *write_error = calloc(1, sizeof(*write_error));
	if (!write_error)
		return NULL;
	write_error->name = *name;
	if (esc_map_put(&write_errors->by_name, esc_str_of(write_error->name.text), write_error) ==
	    0)
		return write_error;
	free(write_error);
	return NULL;
}

bool esc_write_errors_set(struct esc_write_errors *write_errors, const struct esc_record *record,
			  struct esc_str reason) {
	ESC_LOCKED(&write_errors->mutex);
	struct write_error *write_error =
		esc_map_get(&write_errors->by_name, esc_str_of(record->name.text));
	if (!reason.len && (!write_error || !write_error->reason.len))
		return false;
	if (!write_error)
		write_error = add(write_errors, &record->name);
	if (!write_error)
		return false;
	write_error->id = record->id;
	write_error->latest = record->latest;
	esc_arena_done(&write_error->arena);
	write_error->reason = esc_arena_copy(&write_error->arena, reason);
	return true;
}

void esc_write_errors_get(struct esc_write_errors *write_errors, const struct esc_record *record,
			  struct esc_buf *buf) {
	ESC_LOCKED(&write_errors->mutex);
	const struct write_error *write_error =
		esc_map_get(&write_errors->by_name, esc_str_of(record->name.text));
	if (write_error && esc_id_eq(&write_error->id, &record->id) &&
	    write_error->latest == record->latest)
		esc_buf_add(buf, write_error->reason);
}

void esc_write_errors_done(struct esc_write_errors *write_errors) {
	size_t cursor = 0;
	for (struct write_error *write_error;
	     (write_error = esc_map_next(&write_errors->by_name, &cursor));) {
		esc_arena_done(&write_error->arena);
		free(write_error);
	}
	esc_map_done(&write_errors->by_name);
}
