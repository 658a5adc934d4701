/* A hash map from strings to pointers. It borrows both, and owns only its table, which
 * esc_map_done() frees. A zeroed map is empty. It has no lock. */
#pragma once

#include "core/base/str.h"

struct esc_map {
	struct esc_map_cell *cells;
	size_t count, capacity;
};

/* NULL if the key is absent. */
void *esc_map_get(const struct esc_map *map, struct esc_str key);
/* Adds or replaces. The value is not NULL, and the key must outlive its entry.
 * Returns 0 or -ENOMEM. */
int esc_map_put(struct esc_map *map, struct esc_str key, void *value);
void esc_map_remove(struct esc_map *map, struct esc_str key);
void esc_map_done(struct esc_map *map);
/* Each value in turn, then NULL. Start the cursor at 0, and do not change the map meanwhile. */
void *esc_map_next(const struct esc_map *map, size_t *cursor);
