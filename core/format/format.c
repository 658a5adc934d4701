#include "core/format/format.h"

#include "core/base/limits.h"
#include "core/base/suggest.h"
#include "core/lang/value/json.h"
#include "core/lang/yaml/yaml_write.h"

static void write_json(struct esc_buf *buf, const struct esc_value *value) {
	esc_json_write(buf, value, 2);
	esc_buf_putc(buf, '\n');
}

static void write_yaml(struct esc_buf *buf, const struct esc_value *value) {
	esc_yaml_write(buf, value, ESC_YAML_COMMAND);
}

static void write_string(struct esc_buf *buf, const struct esc_value *value) {
	size_t start = buf->len;
	esc_stringify(buf, value);
	if (buf->len == start || buf->data[buf->len - 1] != '\n')
		esc_buf_putc(buf, '\n');
}

const struct esc_format esc_format_json = { .name = "json", .write = write_json, .is_json = true };
const struct esc_format esc_format_yaml = { .name = "yaml", .write = write_yaml };
static const struct esc_format string = { .name = "string", .write = write_string };
static const struct esc_format detailed = { .name = "detailed",
					    .write = esc_detailed_write,
					    .is_json = true };
static const struct esc_format flat_json = {
	.name = "flat-json", .write = write_json, .convert = esc_flatten, .is_json = true
};

int esc_format_find(const char *name, const struct esc_format **ret, struct esc_err *err) {
	static const struct esc_format *const formats[] = { &esc_format_json, &esc_format_yaml,
							    &string, &detailed, &flat_json };
	struct esc_suggestion near = { .typed = esc_str_of(name) };
	for (size_t i = 0; i < ESC_COUNT(formats); i++) {
		if (strcmp(name, formats[i]->name) == 0) {
			*ret = formats[i];
			return 0;
		}
		esc_suggestion_offer(&near, esc_str_of(formats[i]->name));
	}
	return esc_fail(err, -EINVAL, "unknown output format %s%s", ESC_QUOTE_TEXT(name),
			ESC_HINT(&near));
}

int esc_format_render(const struct esc_format *format, const struct esc_value *value,
		      struct esc_buf *buf, struct esc_err *err) {
	return esc_format_render_at(format, value, (struct esc_path){ 0 }, buf, err);
}

int esc_format_render_at(const struct esc_format *format, const struct esc_value *value,
			 struct esc_path at, struct esc_buf *buf, struct esc_err *err) {
	ESC_ARENA(arena);
	const struct esc_value *converted = value;
	size_t start = buf->len;
	int rc = format->convert ? format->convert(&arena, value, &converted, err) : 0;
	if (rc == 0)
		format->write(buf, converted);
	/* The JSON writer escapes only bad bytes this way. Finding the escape is faster than a
	 * second walk over every value. */
	if (rc == 0 && format->is_json &&
	    esc_str_has(esc_str_from(esc_buf_str(buf), start), "\\ufffd"))
		rc = esc_refuse_binary(value, at, err);
	if (rc < 0) {
		esc_buf_truncate(buf, start);
		return esc_fail(err, rc, "%s", format->name);
	}
	if (buf->failed)
		return esc_fail(err, -EFBIG, "the result as %s is larger than the limit of %d MiB",
				format->name, ESC_EVAL_BYTES_MAX / ESC_MIB);
	return 0;
}
