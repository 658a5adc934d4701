#include "core/api/esc/emit.h"

#include "core/lang/value/json.h"
#include "core/model/user.h"

struct esc_buf *esc_emit_key(struct esc_buf *buf, const char *key) {
	if (buf->len && !esc_is_one_of(buf->data[buf->len - 1], "{[:"))
		esc_buf_putc(buf, ',');
	if (key) {
		esc_buf_putc(buf, '"');
		esc_buf_puts(buf, key);
		esc_buf_puts(buf, "\":");
	}
	return buf;
}

void esc_emit_name(struct esc_buf *buf, struct esc_str key) {
	esc_emit_str(buf, NULL, key);
	esc_buf_putc(buf, ':');
}

void esc_emit_begin(struct esc_buf *buf, const char *key, char bracket) {
	esc_buf_putc(esc_emit_key(buf, key), bracket);
}

void esc_emit_str(struct esc_buf *buf, const char *key, struct esc_str text) {
	esc_json_write_string(esc_emit_key(buf, key), text);
}

void esc_emit_text(struct esc_buf *buf, const char *key, const char *text) {
	esc_emit_str(buf, key, esc_str_of(text));
}

/* Each value has six of them, for which printf would be most of the cost of a read. */
void esc_emit_number(struct esc_buf *buf, const char *key, uint64_t number) {
	char digits[sizeof("18446744073709551615")];
	size_t at = sizeof(digits);
	do
		digits[--at] = (char)('0' + number % 10);
	while (number /= 10);
	esc_buf_add(esc_emit_key(buf, key), (struct esc_str){ digits + at, sizeof(digits) - at });
}

void esc_emit_switch(struct esc_buf *buf, const char *key, bool is_on) {
	esc_buf_puts(esc_emit_key(buf, key), is_on ? "true" : "false");
}

void esc_emit_time(struct esc_buf *buf, const char *key, int64_t time, enum esc_time_form form) {
	ESC_BUF(text);
	if (time)
		esc_buf_time(&text, time);
	if (text.len && form != ESC_TIME_RFC_3339) {
		text.data[strlen("2026-01-02")] = ' ';
		text.len -= strlen(form == ESC_TIME_SECONDS ? ".000000Z" : "000Z");
	}
	buf->failed |= text.failed;
	esc_emit_str(buf, key, esc_buf_str(&text));
}

void esc_emit_user(struct esc_buf *buf, const char *role, uid_t uid) {
	static const char *const parts[] = { "Login", "Name" };
	struct esc_user_name name = esc_user_name(uid);
	for (size_t i = 0; i < ESC_COUNT(parts); i++) {
		esc_buf_printf(esc_emit_key(buf, NULL), "\"%s%s\":", role, parts[i]);
		esc_emit_text(buf, NULL, name.text);
	}
}

void esc_emit_edited(struct esc_buf *buf, struct esc_author_stamp mark) {
	esc_emit_time(buf, "created", mark.time, ESC_TIME_RFC_3339);
	esc_emit_time(buf, "modified", mark.time, ESC_TIME_RFC_3339);
	esc_emit_user(buf, "editor", mark.uid);
}

void esc_emit_environment(struct esc_buf *buf, const struct esc_name *name) {
	struct esc_str project, own;
	esc_str_cut(esc_str_of(esc_name_from(name, ESC_PROJECT)), '/', &project, &own);
	esc_emit_str(buf, "project", project);
	esc_emit_str(buf, "name", own);
}
