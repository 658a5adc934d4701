/* The allocator of the shared heap. Blocks are known by offset, which means the same in every
 * process. It takes no lock: callers hold the table's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Counts units of ESC_SHM_UNIT from the start of the heap. 0 is no block. */
typedef uint32_t esc_offset;

enum {
	ESC_SHM_UNIT = 16,
	ESC_SHM_OFFSET_BITS = 28,
};

/* This is address space: a page costs memory only once it is used. After the blocks comes one byte
 * for each unit, which labels the block that starts there. */
#define ESC_SHM_BLOCK_BYTES ((size_t)ESC_SHM_UNIT << ESC_SHM_OFFSET_BITS)
#define ESC_SHM_BYTES (ESC_SHM_BLOCK_BYTES + ESC_SHM_BLOCK_BYTES / ESC_SHM_UNIT)

enum esc_block_kind {
	ESC_BLOCK_FREE,
	ESC_BLOCK_PLAIN,    /* survives a crash only if another block points at it */
	ESC_BLOCK_UNMARKED, /* will be freed, unless recovery marks it */
	ESC_BLOCK_ENTRY,
	ESC_BLOCK_INODE,
	ESC_BLOCK_HANDLE,
	ESC_BLOCK_WRITE_BUFFER,
	ESC_BLOCK_RETRY,
};

/* The heap's header, at the start of ESC_SHM_BYTES of zeroed, page-aligned memory. */
struct esc_shm {
	uint64_t used;
	uint64_t live; /* the bytes in blocks that are not free */
	uint64_t locked;
	esc_offset free[ESC_SHM_OFFSET_BITS]; /* by size, in powers of two */
};

/* A plain block of zeroed memory, or NULL. */
void *esc_shm_alloc(struct esc_shm *shm, size_t size);
/* Wipes the block. `size` is the size that was asked for. */
void esc_shm_free(struct esc_shm *shm, void *block, size_t size);
/* Gives a block its kind, by which recovery finds it. Fill the block in first. */
void esc_shm_publish(struct esc_shm *shm, const void *block, enum esc_block_kind kind);
enum esc_block_kind esc_shm_kind(const struct esc_shm *shm, esc_offset block);
/* At least what was asked for. */
size_t esc_shm_size(const struct esc_shm *shm, const void *block);
/* The next block of that kind, or 0. Start after 0. */
esc_offset esc_shm_next(const struct esc_shm *shm, esc_offset after, enum esc_block_kind kind);

/* Mark and sweep, for a heap that another process has left. The first call unmarks every plain
 * block. The second frees those that have not been marked since. */
void esc_shm_begin_recovery(struct esc_shm *shm);
void esc_shm_end_recovery(struct esc_shm *shm);
/* Returns whether the block was unmarked before. */
bool esc_shm_mark(struct esc_shm *shm, const void *block);

static inline void esc_shm_unmark(struct esc_shm *shm, const void *block) {
	esc_shm_publish(shm, block, ESC_BLOCK_UNMARKED);
}

static inline void *esc_shm_at(const struct esc_shm *shm, esc_offset offset) {
	return offset ? (char *)shm + (size_t)offset * ESC_SHM_UNIT : NULL;
}

static inline esc_offset esc_shm_offset(const struct esc_shm *shm, const void *block) {
	return block ? (esc_offset)(((const char *)block - (const char *)shm) / ESC_SHM_UNIT) : 0;
}
