#include "core/base/buf.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/base/budget.h"
#include "core/base/clock.h"
#include "core/base/limits.h"
#include "core/base/secure.h"

enum {
	CAPACITY_MIN = 1024
};

/* Avoids realloc, which would leave the old bytes in freed memory. */
static bool enlarge(struct esc_buf *buf, size_t extra) {
	if (extra > ESC_EVAL_BYTES_MAX - buf->len)
		return false;
	size_t capacity = ESC_MIN(ESC_MAX(2 * buf->capacity, CAPACITY_MIN), ESC_EVAL_BYTES_MAX);
	capacity = ESC_MAX(capacity, buf->len + extra);
	char *data = esc_meter_charge(capacity) ? esc_secure_alloc(capacity) : NULL;
	if (!data)
		return false;
	if (buf->data)
		memcpy(data, buf->data, buf->len);
	esc_secure_free(buf->data, buf->len);
	esc_meter_credit(buf->capacity);
	buf->data = data;
	buf->capacity = capacity;
	return true;
}

void *esc_buf_extend(struct esc_buf *buf, size_t len) {
	if (!buf->failed && (!buf->data || len > buf->capacity - buf->len))
		buf->failed = !enlarge(buf, len);
	if (buf->failed)
		return NULL;
	buf->len += len;
	return buf->data + buf->len - len;
}

void esc_buf_add(struct esc_buf *buf, struct esc_str str) {
	char *room = str.len ? esc_buf_extend(buf, str.len) : NULL;
	if (room)
		memcpy(room, str.ptr, str.len);
}

void esc_buf_puts(struct esc_buf *buf, const char *text) {
	esc_buf_add(buf, esc_str_of(text));
}

void esc_buf_putc(struct esc_buf *buf, char c) {
	char *room = esc_buf_extend(buf, 1);
	if (room)
		*room = c;
}

void esc_buf_repeat(struct esc_buf *buf, char c, size_t count) {
	char *room = esc_buf_extend(buf, count);
	if (room)
		memset(room, c, count);
}

void esc_buf_printf(struct esc_buf *buf, const char *format, ...) {
	va_list args;
	va_start(args, format);
	size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
	va_end(args);
	char *room = esc_buf_extend(buf, size);
	if (!room)
		return;
	va_start(args, format);
	(void)vsnprintf(room, size, format, args);
	va_end(args);
	buf->len--; /* the terminator */
}

void esc_buf_time(struct esc_buf *buf, int64_t time) {
	struct timespec parts = esc_timespec(time);
	struct tm utc = { 0 };
	char text[32];
	gmtime_r(&parts.tv_sec, &utc);
	strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%S", &utc);
	esc_buf_printf(buf, "%s.%06ldZ", text, parts.tv_nsec / 1000);
}

struct esc_str esc_buf_str(const struct esc_buf *buf) {
	return (struct esc_str){ buf->data ? buf->data : "", buf->len };
}

struct esc_str esc_buf_to_arena(const struct esc_buf *buf, struct esc_arena *arena) {
	if (!buf->failed)
		return esc_arena_copy(arena, esc_buf_str(buf));
	arena->exhausted = true;
	return ESC_STR("");
}

void esc_buf_truncate(struct esc_buf *buf, size_t len) {
	if (len >= buf->len)
		return;
	explicit_bzero(buf->data + len, buf->len - len);
	buf->len = len;
}

void esc_buf_clear(struct esc_buf *buf) {
	esc_buf_truncate(buf, 0);
}

void esc_buf_done(struct esc_buf *buf) {
	esc_secure_free(buf->data, buf->len);
	if (buf->capacity)
		esc_meter_credit(buf->capacity);
	*buf = (struct esc_buf){ 0 };
}
