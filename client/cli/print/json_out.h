/* Writes JSON piece by piece, with members in the order given and an indent of 2.
 * A key is NULL for the outermost object and for the items of an array. */
#pragma once

#include "core/base/buf.h"

/* Starts as `{ buf }`. The buffer may be emptied at any point. */
struct esc_json_out {
	struct esc_buf *buf;
	size_t depth;
	bool is_empty; /* the innermost container */
};

/* The bracket is that of an object or an array. Closing the outermost ends the line. */
void esc_out_open(struct esc_json_out *out, const char *key, char bracket);
void esc_out_close(struct esc_json_out *out, char bracket);
/* These two go around `{"KEY": [...]}`, the form of every listing. */
void esc_out_open_list(struct esc_json_out *out, const char *key);
void esc_out_close_list(struct esc_json_out *out);

void esc_out_str(struct esc_json_out *out, const char *key, struct esc_str text);
void esc_out_text(struct esc_json_out *out, const char *key, const char *text);
void esc_out_number(struct esc_json_out *out, const char *key, uint64_t number);
void esc_out_bool(struct esc_json_out *out, const char *key, bool truth);
void esc_out_null(struct esc_json_out *out, const char *key);
void esc_out_time(struct esc_json_out *out, const char *key, int64_t time);
