/* Encodes and decodes metadata items that hold JSON. They must hold no secret, since jansson does
 * not wipe.
 */
#pragma once

#include <jansson.h>

#include "core/base/arena.h"
#include "core/model/metadata.h"

/* NULL, which is how jansson fails, exhausts the arena. */
static inline struct esc_str esc_metadata_encode(struct esc_arena *arena, const json_t *json) {
	size_t len = json ? json_dumpb(json, NULL, 0, JSON_COMPACT) : 0;
	char *text = len ? esc_arena_chars(arena, len) : NULL;
	arena->exhausted |= !text;
	return text ? (struct esc_str){ text, json_dumpb(json, text, len, JSON_COMPACT) }
		    : ESC_STR("");
}

/* NULL if the metadata item is absent. */
static inline json_t *esc_metadata_decode(const struct esc_metadata_item *metadata) {
	return json_loadb(metadata->value.ptr, metadata->value.len, 0, NULL);
}
