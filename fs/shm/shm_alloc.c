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

static uint8_t *label_of(const struct esc_shm *shm, esc_offset block) {
	return (uint8_t *)shm + ESC_SHM_BLOCK_BYTES + block;
}

static unsigned class_at(const struct esc_shm *shm, esc_offset block) {
	return (*label_of(shm, block) - 1U) % (1U << CLASS_BITS);
}

static void label(struct esc_shm *shm, esc_offset block, unsigned class, enum esc_block_kind kind) {
	esc_compiler_barrier();
	*label_of(shm, block) = (uint8_t)(kind << CLASS_BITS | (class + 1));
	esc_compiler_barrier();
}

enum esc_block_kind esc_shm_kind(const struct esc_shm *shm, esc_offset block) {
	return *label_of(shm, block) >> CLASS_BITS;
}

size_t esc_shm_size(const struct esc_shm *shm, const void *block) {
	return (size_t)ESC_SHM_UNIT << class_at(shm, esc_shm_offset(shm, block));
}

void esc_shm_publish(struct esc_shm *shm, const void *block, enum esc_block_kind kind) {
	esc_offset offset = esc_shm_offset(shm, block);
	label(shm, offset, class_at(shm, offset), kind);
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

/* Keeps the heap out of swap, as far as RLIMIT_MEMLOCK allows. */
static void lock_used(struct esc_shm *shm) {
	if (shm->used <= shm->locked)
		return;
	size_t end = round_up(shm->used, LARGE);
	(void)mlock2((char *)shm + shm->locked, end - shm->locked, MLOCK_ONFAULT);
	shm->locked = end;
}

static void *extend(struct esc_shm *shm, size_t size) {
	size_t start =
		round_up(ESC_MAX(shm->used, sizeof(*shm)), size < LARGE ? ESC_SHM_UNIT : LARGE);
	if (size > ESC_SHM_BLOCK_BYTES - start)
		return NULL;
	shm->used = start + size;
	lock_used(shm);
	return (char *)shm + start;
}

void *esc_shm_alloc(struct esc_shm *shm, size_t size) {
	if (size > ESC_SHM_BLOCK_BYTES / 2)
		return NULL;
	unsigned class = class_of(size);
	esc_offset *block = esc_shm_at(shm, shm->free[class]);
	if (block) {
		shm->free[class] = *block;
		*block = 0;
	} else {
		block = extend(shm, (size_t)ESC_SHM_UNIT << class);
	}
	if (!block)
		return NULL;
	label(shm, esc_shm_offset(shm, block), class, ESC_BLOCK_PLAIN);
	shm->live += (size_t)ESC_SHM_UNIT << class;
	return block;
}

static void list_as_free(struct esc_shm *shm, esc_offset block) {
	esc_offset *list = &shm->free[class_at(shm, block)];
	*(esc_offset *)esc_shm_at(shm, block) = *list;
	*list = block;
	shm->live -= (size_t)ESC_SHM_UNIT << class_at(shm, block);
}

void esc_shm_free(struct esc_shm *shm, void *block, size_t size) {
	size_t whole = esc_shm_size(shm, block);
	esc_shm_unmark(shm, block);
	explicit_bzero(block, size);
	if (whole >= LARGE) {
		(void)munlock(block, whole); /* locked pages cannot be removed */
		(void)madvise(block, whole, MADV_REMOVE);
		(void)mlock2(block, whole, MLOCK_ONFAULT);
	}
	esc_shm_publish(shm, block, ESC_BLOCK_FREE);
	list_as_free(shm, esc_shm_offset(shm, block));
}

esc_offset esc_shm_next(const struct esc_shm *shm, esc_offset after, enum esc_block_kind kind) {
	for (size_t at = after; at < shm->used / ESC_SHM_UNIT;) {
		bool starts = *label_of(shm, (esc_offset)at) % (1U << CLASS_BITS);
		if (starts && at != after && esc_shm_kind(shm, (esc_offset)at) == kind)
			return (esc_offset)at;
		at += starts ? esc_shm_size(shm, esc_shm_at(shm, (esc_offset)at)) / ESC_SHM_UNIT
			     : 1;
	}
	return 0;
}

void esc_shm_begin_recovery(struct esc_shm *shm) {
	memset(shm->free, 0, sizeof(shm->free));
	shm->live = shm->used; /* with the gaps before large blocks, which are few */
	for (esc_offset at = 0; (at = esc_shm_next(shm, at, ESC_BLOCK_FREE));)
		list_as_free(shm, at);
	for (esc_offset at = 0; (at = esc_shm_next(shm, at, ESC_BLOCK_PLAIN));)
		esc_shm_unmark(shm, esc_shm_at(shm, at));
	shm->locked = 0;
	lock_used(shm);
}

bool esc_shm_mark(struct esc_shm *shm, const void *block) {
	bool was_unmarked = esc_shm_kind(shm, esc_shm_offset(shm, block)) == ESC_BLOCK_UNMARKED;
	esc_shm_publish(shm, block, ESC_BLOCK_PLAIN);
	return was_unmarked;
}

void esc_shm_end_recovery(struct esc_shm *shm) {
	for (esc_offset at = 0; (at = esc_shm_next(shm, at, ESC_BLOCK_UNMARKED));)
		esc_shm_free(shm, esc_shm_at(shm, at), esc_shm_size(shm, esc_shm_at(shm, at)));
}
