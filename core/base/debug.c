#include "core/base/debug.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/base/buf.h"
#include "core/base/utf8.h"

enum {
	LINE_BYTES_MAX = 1024 /* before escaping; the rest is cut */
};

esc_debug_fn *_Atomic esc_debug_sink;

void esc_debug_write(int64_t start, const char *format, ...) {
	int saved_errno = errno;
	char text[LINE_BYTES_MAX];
	va_list args;
	va_start(args, format);
	(void)vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	ESC_BUF(line);
	for (struct esc_str rest = esc_str_of(text); rest.len;) {
		struct esc_rune rune = esc_utf8_next(rest);
		bool is_inert = esc_rune_is_displayable(rune);
		if (is_inert)
			esc_buf_add(&line, esc_str_slice(rest, 0, rune.len));
		else
			esc_buf_printf(&line, "\\x%02x", (unsigned char)rest.ptr[0]);
		rest = esc_str_from(rest, is_inert ? rune.len : 1);
	}
	if (start)
		esc_buf_printf(&line, " (%.1f ms)",
			       (double)(esc_clock_monotonic() - start) / ESC_MILLISECOND);
	esc_buf_putc(&line, '\0');
	esc_debug_fn *sink = esc_debug_sink;
	if (sink && !line.failed)
		sink(line.data);
	errno = saved_errno;
}
