/* A growable byte buffer that wipes the memory it gives up. The caller owns it, zeroes it first,
 * ends it with esc_buf_done(), and uses it from one thread at a time. Failure is sticky, so write
 * freely and check `failed` once, at the end. */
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
/* The contents, which are valid until the next write. */
struct esc_str esc_buf_str(const struct esc_buf *buf);
/* Copies the bytes to the arena. A failed buffer exhausts the arena. */
struct esc_str esc_buf_to_arena(const struct esc_buf *buf, struct esc_arena *arena);
/* Empties the buffer and keeps its capacity. */
void esc_buf_clear(struct esc_buf *buf);
/* Wipes and drops all but the first `len` bytes. */
void esc_buf_truncate(struct esc_buf *buf, size_t len);
void esc_buf_done(struct esc_buf *buf);
