/* Blocks of a shared mapping. They are known by offset, which means the same in every process.
 * It takes no lock. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* In units of ESC_POOL_UNIT from the pool itself. 0 is no block. */
typedef uint32_t esc_offset;

enum {
	ESC_POOL_UNIT = 16,
	ESC_POOL_OFFSET_BITS = 28,
};

/* Address space, that is: a page costs memory only once it is used. */
#define ESC_POOL_BYTES ((size_t)ESC_POOL_UNIT << ESC_POOL_OFFSET_BITS)

/* It stands at the start of ESC_POOL_BYTES of zeroed, page-aligned memory. */
struct esc_pool {
	uint64_t used;
	uint64_t locked;
	esc_offset free[ESC_POOL_OFFSET_BITS]; /* by size, in powers of two */
};

/* Zeroed memory, or NULL. */
void *esc_pool_alloc(struct esc_pool *pool, size_t size);
/* Wipes it. `size` is what was asked for. */
void esc_pool_free(struct esc_pool *pool, void *block, size_t size);

static inline void *esc_pool_at(const struct esc_pool *pool, esc_offset offset) {
	return offset ? (char *)pool + (size_t)offset * ESC_POOL_UNIT : NULL;
}

static inline esc_offset esc_pool_offset(const struct esc_pool *pool, const void *block) {
	return block ? (esc_offset)(((const char *)block - (const char *)pool) / ESC_POOL_UNIT) : 0;
}
