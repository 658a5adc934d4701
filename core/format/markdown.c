/* The Markdown that `env get` and `env diff` print. */
#include "core/format/format.h"

enum {
	FENCE_MIN = 3
};

void esc_markdown_section(struct esc_buf *buf, const char *heading, const char *language,
			  struct esc_str text) {
	if (!text.len)
		return;
	size_t fence = FENCE_MIN;
	for (size_t i = 0, run = 0; i < text.len; i++) {
		run = text.ptr[i] == '`' ? run + 1 : 0;
		fence = ESC_MAX(fence, run + 1);
	}
	esc_buf_printf(buf, "# %s\n", heading);
	esc_buf_repeat(buf, '`', fence);
	esc_buf_printf(buf, "%s\n", language);
	esc_buf_add(buf, text);
	esc_buf_putc(buf, '\n');
	esc_buf_repeat(buf, '`', fence);
	esc_buf_putc(buf, '\n');
}
