/* The `detailed` format: each value with its flags and the place that defines it. */
#include "core/format/format.h"

#include "core/lang/value/json.h"

struct writer {
	struct esc_buf *buf;
	size_t depth;
	bool first; /* in its container */
};

static void new_line(struct writer *writer) {
	esc_buf_putc(writer->buf, '\n');
	esc_buf_repeat(writer->buf, ' ', 2 * writer->depth);
}

static void begin(struct writer *writer, char bracket) {
	esc_buf_putc(writer->buf, bracket);
	writer->depth++;
	writer->first = true;
}

static void end(struct writer *writer, char bracket) {
	writer->depth--;
	if (!writer->first)
		new_line(writer);
	esc_buf_putc(writer->buf, bracket);
	writer->first = false;
}

static void item(struct writer *writer) {
	if (!writer->first)
		esc_buf_putc(writer->buf, ',');
	writer->first = false;
	new_line(writer);
}

/* Returns the buffer, for the member's value. */
static struct esc_buf *member(struct writer *writer, struct esc_str key) {
	item(writer);
	esc_json_write_string(writer->buf, key);
	esc_buf_puts(writer->buf, ": ");
	return writer->buf;
}

static void write_position(struct writer *writer, struct esc_str key,
			   struct esc_position position) {
	member(writer, key);
	begin(writer, '{');
	esc_buf_printf(member(writer, ESC_STR("line")), "%u", position.line);
	esc_buf_printf(member(writer, ESC_STR("column")), "%u", position.column);
	esc_buf_printf(member(writer, ESC_STR("byte")), "%u", position.byte);
	end(writer, '}');
}

static void write_trace(struct writer *writer, const struct esc_place *known) {
	struct esc_place place = known ? *known : (struct esc_place){ 0 };
	member(writer, ESC_STR("trace"));
	begin(writer, '{');
	member(writer, ESC_STR("def"));
	begin(writer, '{');
	if (place.source)
		esc_json_write_string(member(writer, ESC_STR("environment")), place.source->name);
	write_position(writer, ESC_STR("begin"), place.begin);
	write_position(writer, ESC_STR("end"), place.end);
	end(writer, '}');
	end(writer, '}');
}

static void write_value(struct writer *writer, const struct esc_value *value);

static void write_children(struct writer *writer, const struct esc_value *container) {
	bool is_object = container->kind == ESC_OBJECT;
	begin(writer, is_object ? '{' : '[');
	for (size_t i = 0; i < container->count && !writer->buf->failed; i++) {
		if (is_object)
			member(writer, container->members[i].key);
		else
			item(writer);
		write_value(writer, esc_value_child(container, i));
	}
	end(writer, is_object ? '}' : ']');
}

static void write_value(struct writer *writer, const struct esc_value *value) {
	begin(writer, '{');
	if (value->kind != ESC_NULL && value->kind != ESC_UNKNOWN) {
		member(writer, ESC_STR("value"));
		if (esc_value_is_container(value))
			write_children(writer, value);
		else
			esc_json_write(writer->buf, value, 0);
	}
	if (value->flags & ESC_SECRET)
		esc_buf_puts(member(writer, ESC_STR("secret")), "true");
	if (value->kind == ESC_UNKNOWN)
		esc_buf_puts(member(writer, ESC_STR("unknown")), "true");
	write_trace(writer, value->place);
	end(writer, '}');
}

void esc_detailed_write(struct esc_buf *buf, const struct esc_value *value) {
	write_value(&(struct writer){ .buf = buf }, value);
	esc_buf_putc(buf, '\n');
}
