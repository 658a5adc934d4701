#include "fs/shm/shm_alloc.h"

#include <string.h>
#include <sys/mman.h>

#include "core/base/macros.h"

enum {
	/* Blocks of this size and more are whole pages, which go back to the system when freed. */
	LARGE = 64 * 1024,
	/* A label is a block's kind above its class plus one, or 0 where no block starts. */
	CLASS_BITS = 5,
};

static uint8_t *label_of(const struct esc_shm *pool, esc_offset block) {
	return (uint8_t *)pool + ESC_SHM_BLOCK_BYTES + block;
}

static unsigned class_at(const struct esc_shm *pool, esc_offset block) {
	return (*label_of(pool, block) - 1U) % (1U << CLASS_BITS);
}

static void label(struct esc_shm *pool, esc_offset block, unsigned class,
		  enum esc_block_kind kind) {
	esc_in_order();
	*label_of(pool, block) = (uint8_t)(kind << CLASS_BITS | (class + 1));
	esc_in_order();
}

enum esc_block_kind esc_shm_kind(const struct esc_shm *pool, esc_offset block) {
	return *label_of(pool, block) >> CLASS_BITS;
}

size_t esc_shm_size(const struct esc_shm *pool, const void *block) {
	return (size_t)ESC_SHM_UNIT << class_at(pool, esc_shm_offset(pool, block));
}

void esc_shm_publish(struct esc_shm *pool, const void *block, enum esc_block_kind kind) {
	esc_offset offset = esc_shm_offset(pool, block);
	label(pool, offset, class_at(pool, offset), kind);
}

static unsigned class_of(size_t size) {
	unsigned class = 0;
	while ((size_t)ESC_SHM_UNIT << class < size)
		class ++;
	return class;
}

static size_t round_up(size_t size, size_t unit) {
	return (size + unit - 1) / unit * unit;
}

/* As far as RLIMIT_MEMLOCK allows, for a process that could not lock everything. */
static void lock_used(struct esc_shm *pool) {
	if (pool->used <= pool->locked)
		return;
	size_t end = round_up(pool->used, LARGE);
	(void)mlock2((char *)pool + pool->locked, end - pool->locked, MLOCK_ONFAULT);
	pool->locked = end;
}

static void *extend(struct esc_shm *pool, size_t size) {
	size_t start =
		round_up(ESC_MAX(pool->used, sizeof(*pool)), size < LARGE ? ESC_SHM_UNIT : LARGE);
	if (size > ESC_SHM_BLOCK_BYTES - start)
		return NULL;
	pool->used = start + size;
	lock_used(pool);
	return (char *)pool + start;
}

void *esc_shm_alloc(struct esc_shm *pool, size_t size) {
	if (size > ESC_SHM_BLOCK_BYTES / 2)
		return NULL;
	unsigned class = class_of(size);
	esc_offset *block = esc_shm_at(pool, pool->free[class]);
	if (block) {
		pool->free[class] = *block;
		*block = 0;
	} else {
		block = extend(pool, (size_t)ESC_SHM_UNIT << class);
	}
	if (!block)
		return NULL;
	label(pool, esc_shm_offset(pool, block), class, ESC_BLOCK_PLAIN);
	pool->live += (size_t)ESC_SHM_UNIT << class;
	return block;
}

static void list_as_free(struct esc_shm *pool, esc_offset block) {
	esc_offset *list = &pool->free[class_at(pool, block)];
	*(esc_offset *)esc_shm_at(pool, block) = *list;
	*list = block;
	pool->live -= (size_t)ESC_SHM_UNIT << class_at(pool, block);
}

void esc_shm_free(struct esc_shm *pool, void *block, size_t size) {
	size_t whole = esc_shm_size(pool, block);
	esc_shm_doubt(pool, block);
	explicit_bzero(block, size);
	if (whole >= LARGE) {
		(void)munlock(block, whole); /* locked pages cannot be removed */
		(void)madvise(block, whole, MADV_REMOVE);
		(void)mlock2(block, whole, MLOCK_ONFAULT);
	}
	esc_shm_publish(pool, block, ESC_BLOCK_FREE);
	list_as_free(pool, esc_shm_offset(pool, block));
}

esc_offset esc_shm_next(const struct esc_shm *pool, esc_offset after, enum esc_block_kind kind) {
	for (size_t at = after; at < pool->used / ESC_SHM_UNIT;) {
		bool starts = *label_of(pool, (esc_offset)at) % (1U << CLASS_BITS);
		if (starts && at != after && esc_shm_kind(pool, (esc_offset)at) == kind)
			return (esc_offset)at;
		at += starts ? esc_shm_size(pool, esc_shm_at(pool, (esc_offset)at)) / ESC_SHM_UNIT
			     : 1;
	}
	return 0;
}

void esc_shm_begin_recovery(struct esc_shm *pool) {
	memset(pool->free, 0, sizeof(pool->free));
	pool->live = pool->used; /* with the gaps before large blocks, which are few */
	for (esc_offset at = 0; (at = esc_shm_next(pool, at, ESC_BLOCK_FREE));)
		list_as_free(pool, at);
	for (esc_offset at = 0; (at = esc_shm_next(pool, at, ESC_BLOCK_PLAIN));)
		esc_shm_doubt(pool, esc_shm_at(pool, at));
	pool->locked = 0;
	lock_used(pool);
}

bool esc_shm_vouch(struct esc_shm *pool, const void *block) {
	bool was_doubted = esc_shm_kind(pool, esc_shm_offset(pool, block)) == ESC_BLOCK_DOUBTED;
	esc_shm_publish(pool, block, ESC_BLOCK_PLAIN);
	return was_doubted;
}

void esc_shm_end_recovery(struct esc_shm *pool) {
	for (esc_offset at = 0; (at = esc_shm_next(pool, at, ESC_BLOCK_DOUBTED));)
		esc_shm_free(pool, esc_shm_at(pool, at), esc_shm_size(pool, esc_shm_at(pool, at)));
}
