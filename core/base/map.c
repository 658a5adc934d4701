#include "core/base/map.h"

#include <errno.h>
#include <stdlib.h>

/* Linear probing, in a table of a power of two that is at most half full. */
struct esc_map_cell {
	struct esc_str key;
	size_t hash;
	void *value;
};

static struct esc_map_cell *probe(const struct esc_map *map, struct esc_str key, size_t hash) {
	for (size_t i = hash;; i++) {
		struct esc_map_cell *cell = &map->cells[i & (map->capacity - 1)];
		if (!cell->value || (cell->hash == hash && esc_str_eq(cell->key, key)))
			return cell;
	}
}

static int enlarge(struct esc_map *map) {
	struct esc_map larger = { .count = map->count,
				  .capacity = map->capacity ? 2 * map->capacity : 16 };
	larger.cells = calloc(larger.capacity, sizeof(*larger.cells));
	if (!larger.cells)
		return -ENOMEM;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->cells[i].value)
			*probe(&larger, map->cells[i].key, map->cells[i].hash) = map->cells[i];
	free(map->cells);
	*map = larger;
	return 0;
}

void *esc_map_get(const struct esc_map *map, struct esc_str key) {
	return map->count ? probe(map, key, (size_t)esc_str_hash(key))->value : NULL;
}

int esc_map_put(struct esc_map *map, struct esc_str key, void *value) {
	if (map->count >= map->capacity / 2 && enlarge(map) < 0)
		return -ENOMEM;
	size_t hash = (size_t)esc_str_hash(key);
	struct esc_map_cell *cell = probe(map, key, hash);
	map->count += !cell->value;
	*cell = (struct esc_map_cell){ .key = key, .hash = hash, .value = value };
	return 0;
}

void esc_map_remove(struct esc_map *map, struct esc_str key) {
	struct esc_map_cell *cell = map->count ? probe(map, key, (size_t)esc_str_hash(key)) : NULL;
	if (!cell || !cell->value)
		return;
	/* Later cells of the run move into the gap, unless that would put them before the slot that
	 * their hash gives. */
	size_t mask = map->capacity - 1, gap = (size_t)(cell - map->cells);
	for (size_t i = (gap + 1) & mask; map->cells[i].value; i = (i + 1) & mask) {
		if (((i - map->cells[i].hash) & mask) >= ((i - gap) & mask)) {
			map->cells[gap] = map->cells[i];
			gap = i;
		}
	}
	map->cells[gap].value = NULL;
	map->count--;
}

void esc_map_done(struct esc_map *map) {
	free(map->cells);
	*map = (struct esc_map){ 0 };
}

void *esc_map_next(const struct esc_map *map, size_t *cursor) {
	while (*cursor < map->capacity) {
		void *value = map->cells[(*cursor)++].value;
		if (value)
			return value;
	}
	return NULL;
}
