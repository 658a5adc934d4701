/* Arenas: memory that is wiped and freed all at once. All plaintext lives in one, or in an esc_buf.
 * The arena owns what is allocated from it, until esc_arena_done(). A zeroed arena is ready for
 * use. Only one thread may use it at a time. */
#pragma once

#include "core/base/macros.h"
#include "core/base/str.h"

struct esc_arena {
	struct esc_chunk *chunks;
	struct esc_cleanup *cleanups;
	size_t size;    /* taken from the system; at most ESC_EVAL_BYTES_MAX */
	bool exhausted; /* an allocation has failed: whatever was being built is incomplete */
};

#define ESC_ARENA(name) ESC_AUTO(esc_arena_done) struct esc_arena name = { 0 }
#define ESC_NEW(arena, type, count) ((type *)esc_arena_array((arena), (count), sizeof(type)))

/* Zeroed memory, or NULL when exhausted. A count of zero is fine. */
void *esc_arena_array(struct esc_arena *arena, size_t count, size_t size);
/* Room for `len` bytes followed by a terminator, or NULL. */
char *esc_arena_chars(struct esc_arena *arena, size_t len);
/* A NUL-terminated copy, or the empty string if the arena is exhausted. */
struct esc_str esc_arena_copy(struct esc_arena *arena, struct esc_str str);
/* The same for a C string. NULL stays NULL. */
const char *esc_arena_strdup(struct esc_arena *arena, const char *text);
ESC_PRINTF(2, 3) struct esc_str esc_arena_printf(struct esc_arena *arena, const char *format, ...);
/* Returns an array with room for one more item than `count`, moving `items` when it is full.
 * The capacity is implied by the count, so use it for every append. NULL when exhausted. */
void *esc_arena_grow(struct esc_arena *arena, void *items, size_t count, size_t size);
/* Moves the memory of `other` to `arena`, which is marked exhausted if that passes the limit. */
void esc_arena_adopt(struct esc_arena *arena, struct esc_arena *other);
/* Registers `release(thing)` to run in esc_arena_done(), so that the arena's contents may point
 * into `thing`. Returns false, and registers nothing, if the arena is exhausted. */
bool esc_arena_add_cleanup(struct esc_arena *arena, void *thing, void (*release)(void *thing));
/* Appends to an array that starts empty and grows only through this macro. If the arena is
 * exhausted, the array is left as it was. */
#define ESC_APPEND(arena, items, count, ...)                                                       \
	do {                                                                                       \
		void *grown_ = esc_arena_grow((arena), (void *)(items), (count),                   \
					      sizeof(__typeof__(*(items))));                       \
		if (grown_) {                                                                      \
			(items) = grown_;                                                          \
			(items)[(count)++] = (__VA_ARGS__);                                        \
		}                                                                                  \
	} while (0)
void esc_arena_done(struct esc_arena *arena);
