/* The formats in which a value is shown whole. Secrets are revealed. */
#pragma once

#include "core/base/buf.h"
#include "core/base/err.h"
#include "core/lang/value.h"

struct esc_format {
	const char *name;
	/* Ends with a newline. */
	void (*write)(struct esc_buf *buf, const struct esc_value *value);
};

extern const struct esc_format esc_format_json, esc_format_yaml;

/* -EINVAL if there is none of that name. */
int esc_format_find(const char *name, const struct esc_format **ret, struct esc_err *err);
/* -EFBIG if the text would be past the limit on one evaluation. */
int esc_format_render(const struct esc_format *format, const struct esc_value *value,
		      struct esc_buf *buf, struct esc_err *err);
