/* A table in a box, as esc draws it. */
#pragma once

#include "core/base/buf.h"

enum {
	ESC_TABLE_COLUMNS_MAX = 5
};

struct esc_table {
	struct esc_arena *arena;
	struct {
		const char *heading; /* NULL after the last */
		bool is_numeric;
	} columns[ESC_TABLE_COLUMNS_MAX];
	struct esc_str *cells;
	size_t count;
};

/* Copies the next cell, which must be printable. They go row by row. */
void esc_table_add(struct esc_table *table, struct esc_str cell);
/* Writes nothing if there are no rows. */
void esc_table_write(struct esc_buf *buf, const struct esc_table *table);
