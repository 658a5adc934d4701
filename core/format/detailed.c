/* The `detailed` format: each value with its flags and the place that defines it. */
#include "core/format/format.h"
#include "core/lang/value/json.h"

static void write_trace(struct esc_json_writer *out, const struct esc_place *known) {
	struct esc_place place = known ? *known : (struct esc_place){ 0 };
	esc_out_open(out, "trace", '{');
	esc_out_open(out, "def", '{');
	if (place.source)
		esc_out_str(out, "environment", place.source->name);
	esc_out_span(out, &place);
	esc_out_close(out, '}');
	esc_out_close(out, '}');
}

static void write_value(struct esc_json_writer *out, const struct esc_value *value) {
	esc_out_open(out, NULL, '{');
	if (esc_value_is_container(value)) {
		bool is_object = value->kind == ESC_OBJECT;
		esc_out_open(out, "value", is_object ? '{' : '[');
		for (size_t i = 0; i < value->count && !out->buf->failed; i++) {
			if (is_object)
				esc_out_key(out, value->members[i].key);
			write_value(out, esc_value_child(value, i));
		}
		esc_out_close(out, is_object ? '}' : ']');
	} else if (value->kind != ESC_NULL && value->kind != ESC_UNKNOWN) {
		esc_out_value(out, "value", value);
	}
	if (value->flags & ESC_SECRET)
		esc_out_bool(out, "secret", true);
	if (value->kind == ESC_UNKNOWN)
		esc_out_bool(out, "unknown", true);
	write_trace(out, value->place);
	esc_out_close(out, '}');
}

void esc_detailed_write(struct esc_buf *buf, const struct esc_value *value) {
	write_value(&(struct esc_json_writer){ .buf = buf }, value);
}
