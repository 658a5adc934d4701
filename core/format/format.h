/* The output formats of a value. Secrets are revealed. Formats are constants, and the caller owns
 * the buffers and arenas. The functions are thread-safe. */
#pragma once

#include "core/base/buf.h"
#include "core/base/err.h"
#include "core/lang/value/path.h"

struct esc_format {
	const char *name;
	/* Ends with a newline. */
	void (*write)(struct esc_buf *buf, const struct esc_value *value);
	/* If set, gives the value to write in its place, or refuses with -EINVAL. */
	int (*convert)(struct esc_arena *arena, const struct esc_value *value,
		       const struct esc_value **ret, struct esc_err *err);
	bool is_json; /* so it carries only UTF-8 */
};

extern const struct esc_format esc_format_json, esc_format_yaml;

/* -EINVAL if there is none of that name. */
int esc_format_find(const char *name, const struct esc_format **ret, struct esc_err *err);
/* -EFBIG if the text would be past the limit on one evaluation; -EINVAL if the format cannot
 * carry the value. */
int esc_format_render(const struct esc_format *format, const struct esc_value *value,
		      struct esc_buf *buf, struct esc_err *err);
/* The same for the value at a path, which messages then name. */
int esc_format_render_at(const struct esc_format *format, const struct esc_value *value,
			 struct esc_path at, struct esc_buf *buf, struct esc_err *err);
