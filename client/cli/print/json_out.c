#include "client/cli/print/json_out.h"

#include <inttypes.h>

#include "core/lang/value/json.h"

static void start_line(struct esc_json_out *out) {
	esc_buf_putc(out->buf, '\n');
	esc_buf_repeat(out->buf, ' ', 2 * out->depth);
}

static void start_value(struct esc_json_out *out, const char *key) {
	if (out->depth && !out->is_empty)
		esc_buf_putc(out->buf, ',');
	if (out->depth)
		start_line(out);
	out->is_empty = false;
	if (key) {
		esc_json_write_string(out->buf, esc_str_of(key));
		esc_buf_puts(out->buf, ": ");
	}
}

void esc_out_open(struct esc_json_out *out, const char *key, char bracket) {
	start_value(out, key);
	esc_buf_putc(out->buf, bracket);
	out->depth++;
	out->is_empty = true;
}

void esc_out_close(struct esc_json_out *out, char bracket) {
	out->depth--;
	if (!out->is_empty)
		start_line(out);
	out->is_empty = false;
	esc_buf_putc(out->buf, bracket);
	if (!out->depth)
		esc_buf_putc(out->buf, '\n');
}

void esc_out_open_list(struct esc_json_out *out, const char *key) {
	esc_out_open(out, NULL, '{');
	esc_out_open(out, key, '[');
}

void esc_out_close_list(struct esc_json_out *out) {
	esc_out_close(out, ']');
	esc_out_close(out, '}');
}

void esc_out_str(struct esc_json_out *out, const char *key, struct esc_str text) {
	start_value(out, key);
	esc_json_write_string(out->buf, text);
}

void esc_out_text(struct esc_json_out *out, const char *key, const char *text) {
	esc_out_str(out, key, esc_str_of(text));
}

void esc_out_number(struct esc_json_out *out, const char *key, uint64_t number) {
	start_value(out, key);
	esc_buf_printf(out->buf, "%" PRIu64, number);
}

void esc_out_null(struct esc_json_out *out, const char *key) {
	start_value(out, key);
	esc_buf_puts(out->buf, "null");
}

void esc_out_bool(struct esc_json_out *out, const char *key, bool truth) {
	start_value(out, key);
	esc_buf_puts(out->buf, truth ? "true" : "false");
}

void esc_out_time(struct esc_json_out *out, const char *key, int64_t time) {
	start_value(out, key);
	esc_buf_putc(out->buf, '"');
	esc_buf_time(out->buf, time);
	esc_buf_putc(out->buf, '"');
}
