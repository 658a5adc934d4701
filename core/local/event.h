/* An event as it is stored. */
#pragma once

#include "core/local/layout.h"

struct esc_str esc_event_encode(struct esc_arena *arena, const struct esc_event *event,
				struct esc_str host);
bool esc_event_decode(struct esc_str value, struct esc_arena *arena, struct esc_event *ret);
