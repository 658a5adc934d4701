/* A growing run of bytes that leaves no copy behind. A zeroed buffer is ready for use.
 * Failure is sticky, so write freely and check once, at the end. */
#pragma once

#include "core/base/arena.h"

struct esc_buf {
	char *data;
	size_t len, capacity;
	bool failed; /* out of memory, or past ESC_EVAL_BYTES_MAX */
};

#define ESC_BUF(name) ESC_AUTO(esc_buf_done) struct esc_buf name = { 0 }

/* Lengthens the buffer and returns the new bytes, to be filled in, or NULL. */
void *esc_buf_extend(struct esc_buf *buf, size_t len);
void esc_buf_add(struct esc_buf *buf, struct esc_str str);
void esc_buf_puts(struct esc_buf *buf, const char *text);
void esc_buf_putc(struct esc_buf *buf, char c);
void esc_buf_repeat(struct esc_buf *buf, char c, size_t count);
ESC_PRINTF(2, 3) void esc_buf_printf(struct esc_buf *buf, const char *format, ...);
/* A time since 1970 in RFC 3339, in UTC, to the microsecond. */
void esc_buf_time(struct esc_buf *buf, int64_t time);
/* Valid until the next write. */
struct esc_str esc_buf_str(const struct esc_buf *buf);
/* Copies the bytes to the arena. A failed buffer exhausts the arena. */
struct esc_str esc_buf_keep(const struct esc_buf *buf, struct esc_arena *arena);
/* Empties the buffer and keeps its room. */
void esc_buf_clear(struct esc_buf *buf);
/* Wipes and drops all but the first `len` bytes. */
void esc_buf_truncate(struct esc_buf *buf, size_t len);
void esc_buf_done(struct esc_buf *buf);
