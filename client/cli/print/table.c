/* A table in a box, as esc draws it. */
#include "client/cli/print/print.h"

#include "core/base/utf8.h"

struct layout {
	size_t count;
	size_t widths[ESC_TABLE_COLUMNS_MAX];
};

void esc_table_add(struct esc_table *table, struct esc_str cell) {
	ESC_APPEND(table->arena, table->cells, table->count, esc_arena_copy(table->arena, cell));
}

static size_t width_of(struct esc_str cell) {
	return ESC_MIN(esc_utf8_plain_length(cell), cell.len);
}

static void write_rule(struct esc_buf *buf, const struct layout *layout, const char *left,
		       const char *middle, const char *right) {
	for (size_t i = 0; i < layout->count; i++) {
		esc_buf_puts(buf, i ? middle : left);
		for (size_t k = 0; k < layout->widths[i] + 2; k++)
			esc_buf_puts(buf, "─");
	}
	esc_buf_printf(buf, "%s\n", right);
}

static void write_row(struct esc_buf *buf, const struct esc_table *table,
		      const struct layout *layout, const struct esc_str *cells) {
	for (size_t i = 0; i < layout->count; i++) {
		size_t spare = layout->widths[i] - width_of(cells[i]);
		size_t before = table->columns[i].is_numeric ? spare : 0;
		esc_buf_puts(buf, "│");
		esc_buf_repeat(buf, ' ', before + 1);
		esc_buf_add(buf, cells[i]);
		esc_buf_repeat(buf, ' ', spare - before + 1);
	}
	esc_buf_puts(buf, "│\n");
}

void esc_table_write(struct esc_buf *buf, const struct esc_table *table) {
	struct layout layout = { 0 };
	struct esc_str headings[ESC_TABLE_COLUMNS_MAX];
	for (size_t i = 0; i < ESC_TABLE_COLUMNS_MAX && table->columns[i].heading; i++) {
		headings[i] = esc_str_of(table->columns[i].heading);
		layout.widths[layout.count++] = headings[i].len;
	}
	buf->failed |= table->arena->exhausted;
	if (buf->failed || !layout.count || !table->count)
		return;
	for (size_t i = 0; i < table->count; i++) {
		size_t *width = &layout.widths[i % layout.count];
		*width = ESC_MAX(*width, width_of(table->cells[i]));
	}
	write_rule(buf, &layout, "┌", "┬", "┐");
	write_row(buf, table, &layout, headings);
	write_rule(buf, &layout, "├", "┼", "┤");
	for (size_t i = 0; i + layout.count <= table->count; i += layout.count)
		write_row(buf, table, &layout, &table->cells[i]);
	write_rule(buf, &layout, "└", "┴", "┘");
}
