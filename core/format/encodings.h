/* The forms that a secret takes in a program's output: JSON-escaped, URL-encoded and in base64.
 * Results live in the caller's arena. The functions are thread-safe. */
#pragma once

#include "core/base/arena.h"

enum {
	ESC_MASKED_BYTES_MIN = 3,
	ESC_ESCAPE_BYTES = 3, /* %XX */
};

struct esc_encoded {
	struct esc_str text;
	bool is_base64; /* so a line break may come anywhere in it */
};

struct esc_encodings {
	struct esc_encoded *items;
	size_t count;
};

/* Appends the distinct forms that differ from the secret itself. Check the arena. */
void esc_encodings_add(struct esc_encodings *encodings, struct esc_str secret,
		       struct esc_arena *arena);
/* The byte of the %XX that the text starts with, or -1. */
int esc_escape_value(struct esc_str text);
