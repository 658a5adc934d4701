#include "fs/pool.h"

#include <string.h>
#include <sys/mman.h>

#include "core/base/macros.h"

enum {
	/* Blocks of this size and more are whole pages, which go back to the system when freed. */
	LARGE = 64 * 1024,
};

static unsigned class_of(size_t size) {
	unsigned class = 0;
	while ((size_t)ESC_POOL_UNIT << class < size)
		class ++;
	return class;
}

static size_t round_up(size_t size, size_t unit) {
	return (size + unit - 1) / unit * unit;
}

static void *extend(struct esc_pool *pool, size_t size) {
	size_t start =
		round_up(ESC_MAX(pool->used, sizeof(*pool)), size < LARGE ? ESC_POOL_UNIT : LARGE);
	if (size > ESC_POOL_BYTES - start)
		return NULL;
	pool->used = start + size;
	/* As far as RLIMIT_MEMLOCK allows, for a process that could not lock everything. */
	if (pool->used > pool->locked) {
		size_t end = round_up(pool->used, LARGE);
		(void)mlock2((char *)pool + pool->locked, end - pool->locked, MLOCK_ONFAULT);
		pool->locked = end;
	}
	return (char *)pool + start;
}

void *esc_pool_alloc(struct esc_pool *pool, size_t size) {
	if (size > ESC_POOL_BYTES / 2)
		return NULL;
	unsigned class = class_of(size);
	esc_offset *block = esc_pool_at(pool, pool->free[class]);
	if (!block)
		return extend(pool, (size_t)ESC_POOL_UNIT << class);
	pool->free[class] = *block;
	*block = 0;
	return block;
}

void esc_pool_free(struct esc_pool *pool, void *block, size_t size) {
	unsigned class = class_of(size);
	size_t whole = (size_t)ESC_POOL_UNIT << class;
	explicit_bzero(block, size);
	if (whole >= LARGE) {
		(void)munlock(block, whole); /* locked pages cannot be removed */
		(void)madvise(block, whole, MADV_REMOVE);
		(void)mlock2(block, whole, MLOCK_ONFAULT);
	}
	*(esc_offset *)block = pool->free[class];
	pool->free[class] = esc_pool_offset(pool, block);
}
