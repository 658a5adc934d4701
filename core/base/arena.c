#include "core/base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/base/budget.h"
#include "core/base/limits.h"
#include "core/base/secure.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define RED_ZONE 16 /* keeps an overrun of one allocation visible */
#else
#define RED_ZONE 0
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
#endif

enum {
	ALIGNMENT = 8,
	CHUNK_MIN = 2048,
	CHUNK_MAX = 4 * ESC_MIB,
	GROWTH_MIN = 4,
};

struct esc_chunk {
	struct esc_chunk *next;
	size_t used, capacity;
	alignas(ALIGNMENT) char data[];
};

struct esc_cleanup {
	struct esc_cleanup *next;
	void *thing;
	void (*release)(void *thing);
};

static struct esc_chunk *add_chunk(struct esc_arena *arena, size_t needed) {
	size_t left = ESC_EVAL_BYTES_MAX - arena->size;
	size_t usual = ESC_MIN(ESC_MAX(arena->size, CHUNK_MIN), CHUNK_MAX);
	size_t capacity = ESC_MAX(needed, ESC_MIN(usual, left));
	struct esc_chunk *chunk = capacity <= left && esc_meter_charge(capacity)
					  ? esc_secure_alloc(sizeof(*chunk) + capacity)
					  : NULL;
	if (!chunk)
		return NULL;
	ASAN_POISON_MEMORY_REGION(chunk->data, capacity);
	arena->size += capacity;

	/* A large block goes behind the current chunk, whose free room stays in use. */
	struct esc_chunk **link =
		arena->chunks && needed >= usual ? &arena->chunks->next : &arena->chunks;
	*chunk = (struct esc_chunk){ .next = *link, .capacity = capacity };
	*link = chunk;
	return chunk;
}

static void *take(struct esc_arena *arena, size_t size) {
	struct esc_chunk *chunk = NULL;
	size_t needed = (size + RED_ZONE + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (size <= ESC_EVAL_BYTES_MAX) {
		chunk = arena->chunks;
		if (!chunk || chunk->capacity - chunk->used < needed)
			chunk = add_chunk(arena, needed);
	}
	if (!chunk) {
		arena->exhausted = true;
		return NULL;
	}
	void *memory = chunk->data + chunk->used;
	chunk->used += needed;
	ASAN_UNPOISON_MEMORY_REGION(memory, size);
	return memory;
}

void *esc_arena_array(struct esc_arena *arena, size_t count, size_t size) {
	size_t total;
	if (__builtin_mul_overflow(count, size, &total))
		total = SIZE_MAX;
	void *memory = take(arena, total);
	return memory ? memset(memory, 0, total) : NULL;
}

char *esc_arena_chars(struct esc_arena *arena, size_t len) {
	char *chars = take(arena, len < SIZE_MAX ? len + 1 : len);
	if (chars)
		chars[len] = '\0';
	return chars;
}

struct esc_str esc_arena_copy(struct esc_arena *arena, struct esc_str str) {
	char *copy = str.len ? esc_arena_chars(arena, str.len) : NULL;
	if (!copy)
		return ESC_STR("");
	return (struct esc_str){ memcpy(copy, str.ptr, str.len), str.len };
}

const char *esc_arena_strdup(struct esc_arena *arena, const char *text) {
	return text ? esc_arena_copy(arena, esc_str_of(text)).ptr : NULL;
}

struct esc_str esc_arena_printf(struct esc_arena *arena, const char *format, ...) {
	va_list args;
	va_start(args, format);
	size_t len = (size_t)vsnprintf(NULL, 0, format, args);
	va_end(args);
	char *text = esc_arena_chars(arena, len);
	if (!text)
		return ESC_STR("");
	va_start(args, format);
	(void)vsnprintf(text, len + 1, format, args);
	va_end(args);
	return (struct esc_str){ text, len };
}

void *esc_arena_grow(struct esc_arena *arena, void *items, size_t count, size_t size) {
	bool full = count == 0 || (count >= GROWTH_MIN && (count & (count - 1)) == 0);
	if (!full)
		return items;
	void *larger = esc_arena_array(arena, ESC_MAX(2 * count, GROWTH_MIN), size);
	return larger && count ? memcpy(larger, items, count * size) : larger;
}

bool esc_arena_add_cleanup(struct esc_arena *arena, void *thing, void (*release)(void *thing)) {
	struct esc_cleanup *cleanup = take(arena, sizeof(*cleanup));
	if (!cleanup)
		return false;
	*cleanup =
		(struct esc_cleanup){ .next = arena->cleanups, .thing = thing, .release = release };
	arena->cleanups = cleanup;
	return true;
}

void esc_arena_adopt(struct esc_arena *arena, struct esc_arena *other) {
	struct esc_cleanup **last = &arena->cleanups;
	while (*last)
		last = &(*last)->next;
	*last = other->cleanups;
	struct esc_chunk **link = &arena->chunks;
	while (*link)
		link = &(*link)->next;
	*link = other->chunks;
	arena->exhausted |= other->exhausted || arena->size + other->size > ESC_EVAL_BYTES_MAX;
	arena->size = ESC_MIN(arena->size + other->size, ESC_EVAL_BYTES_MAX);
	*other = (struct esc_arena){ 0 };
}

void esc_arena_done(struct esc_arena *arena) {
	for (const struct esc_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
		cleanup->release(cleanup->thing);
	if (arena->size)
		esc_meter_credit(arena->size);
	for (struct esc_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
		next = chunk->next;
		ASAN_UNPOISON_MEMORY_REGION(chunk->data, chunk->capacity);
		esc_secure_free(chunk, sizeof(*chunk) + chunk->used);
	}
	*arena = (struct esc_arena){ 0 };
}
