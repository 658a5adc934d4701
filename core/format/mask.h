/* Masks secrets in a stream of bytes. Every byte of every occurrence is removed, however the stream
 * is cut into writes, and overlapping occurrences become one [secret].
 *
 * A mask lives in its arena, and threads may share it once it is finished. A masker belongs to one
 * thread, and owns its buffers until esc_masker_done(). */
#pragma once

#include "core/lang/value/value.h"

/* The secrets to look for. Set `arena` and zero the rest. Check the arena after
 * esc_mask_finish(). */
struct esc_mask {
	struct esc_arena *arena;
	struct esc_str *secrets;
	size_t count;
	struct esc_mask_state *states;
	uint32_t first[UINT8_MAX + 1]; /* the state that each byte leads to from the start */
};

/* Adds a secret, which is borrowed, without the white space around it. Each long line of it is also
 * masked by itself. One or two bytes are not masked, since hiding them everywhere would give them
 * away. */
void esc_mask_add(struct esc_mask *mask, struct esc_str secret);
/* Adds every secret string in a value. */
void esc_mask_add_value(struct esc_mask *mask, const struct esc_value *value);
/* Adds the forms of encodings.h, and makes the mask ready. */
void esc_mask_finish(struct esc_mask *mask);

/* The state of one stream. Set `mask` and zero the rest. Offsets count from the stream's start. */
struct esc_masker {
	const struct esc_mask *mask;
	uint32_t state;
	uint32_t
		unwrapped; /* the state without the line ends of wrapped base64, or 0 if the same */
	uint32_t decoded;  /* the state with each %XX read as its byte, or 0 if none is near */
	uint32_t before_escape;                /* that state before an unfinished %XX */
	unsigned char escape_len, first_digit; /* of that %XX */
	uint64_t line_start;
	bool follows_return;  /* the last line ended with a carriage return */
	struct esc_buf tail;  /* the last bytes, up to `seen` */
	struct esc_buf found; /* the spans of the secrets in it that are not yet written */
	uint64_t seen, written, hidden; /* `hidden` is where the last [secret] ends */
};

/* Writes all but a tail that could still become a secret. Running out of memory fails `out`. */
void esc_masker_feed(struct esc_masker *masker, struct esc_str bytes, struct esc_buf *out);
/* For a stream that has gone quiet, perhaps at a prompt. Writes the held-back tail if it is at most
 * 3 bytes and a quarter of any secret that it starts. The rest of that secret is still masked. */
void esc_masker_pause(struct esc_masker *masker, struct esc_buf *out);
/* Writes the tail, which can no longer become a secret. */
void esc_masker_end(struct esc_masker *masker, struct esc_buf *out);
void esc_masker_done(struct esc_masker *masker);
