/* An event as it is stored. */
#pragma once

#include "core/repo/items/layout.h"

struct esc_str esc_event_encode(struct esc_arena *arena, const struct esc_event *event,
				struct esc_str host, int64_t measured);
bool esc_event_decode(struct esc_str value, struct esc_arena *arena, struct esc_event *ret);

/* When an entry's event happened, and the measured time of its writing; see log_clock.h. Each is 0
 * if the entry lacks it. */
struct esc_entry_times {
	int64_t wall, measured;
};

struct esc_entry_times esc_entry_times(const struct esc_item *entry);
