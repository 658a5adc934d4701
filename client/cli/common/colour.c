#include "client/cli/common/colour.h"

#include <stdlib.h>
#include <unistd.h>

bool esc_colour_wanted(int fd) {
	const char *refusal = getenv("NO_COLOR"), *term = getenv("TERM");
	return !(refusal && refusal[0]) && !(term && strcmp(term, "dumb") == 0) && isatty(fd);
}

void esc_colour_add(struct esc_buf *buf, enum esc_colour colour, struct esc_str text) {
	if (colour != ESC_PLAIN)
		esc_buf_printf(buf, "\033[%dm", colour);
	esc_buf_add(buf, text);
	if (colour != ESC_PLAIN)
		esc_buf_puts(buf, "\033[0m");
}
