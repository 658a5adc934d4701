/* Colour, for whoever looks at a terminal and has not asked to go without. */
#pragma once

#include "core/base/buf.h"

/* Each is its SGR parameter. */
enum esc_colour {
	ESC_PLAIN = 0,
	ESC_BOLD = 1,
	ESC_RED = 31,
	ESC_YELLOW = 33,
};

/* True for a terminal, unless NO_COLOR is set or TERM is dumb. */
bool esc_colour_wanted(int fd);
void esc_colour_add(struct esc_buf *buf, enum esc_colour colour, struct esc_str text);
