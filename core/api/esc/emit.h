/* Writes a reply's JSON as it goes, so that secrets lie in no other buffer. Each of these puts a
 * comma first if one is due. A NULL key is for an array's item, or for the whole. */
#pragma once

#include "core/base/buf.h"
#include "core/model/record.h"

/* Returns the buffer, for the value. */
struct esc_buf *esc_emit_key(struct esc_buf *buf, const char *key);
/* The same for a key that is a user's text. Write the value with a NULL key. */
void esc_emit_name(struct esc_buf *buf, struct esc_str key);

/* The bracket is `{` or `[`. Close it with esc_buf_putc(). */
void esc_emit_begin(struct esc_buf *buf, const char *key, char bracket);
void esc_emit_str(struct esc_buf *buf, const char *key, struct esc_str text);
void esc_emit_text(struct esc_buf *buf, const char *key, const char *text);
void esc_emit_number(struct esc_buf *buf, const char *key, uint64_t number);
void esc_emit_switch(struct esc_buf *buf, const char *key, bool is_on);

/* Each is in UTC. */
enum esc_time_form {
	ESC_TIME_RFC_3339,
	ESC_TIME_SECONDS,      /* 2026-01-02 15:04:05 */
	ESC_TIME_MILLISECONDS, /* 2026-01-02 15:04:05.000 */
};

/* The time 0, which is never, is the empty text. */
void esc_emit_time(struct esc_buf *buf, const char *key, int64_t time, enum esc_time_form form);
/* The two members ROLELogin and ROLEName. */
void esc_emit_user(struct esc_buf *buf, const char *role, uid_t uid);
/* The members that tell when a tag was last set, and by whom. */
void esc_emit_edited(struct esc_buf *buf, struct esc_author_stamp mark);
/* The two members `project` and `name`. */
void esc_emit_environment(struct esc_buf *buf, const struct esc_name *name);
