/* Everything that a mount cannot rebuild from the store, in one mapping that holds no pointer, so
 * that another process could take over the mount by mapping it. */
#pragma once

#include "core/service/backlog.h"
#include "fs/pool.h"

enum {
	/* Raise it with any change to these structures or to those that lie in the pool. */
	ESC_SHARED_LAYOUT = 2,
	ESC_SLOTS = 4096,
	ESC_WRITE_BYTES_MAX = 128 * 1024,
	ESC_REQUEST_BYTES_MAX = ESC_WRITE_BYTES_MAX + 4000, /* room for its headers */
};

/* A request, from when it is read until it is answered. A free slot starts with a length of 0. */
struct esc_slot {
	int64_t since; /* when it was found to be slow, on the steady clock */
	_Alignas(uint64_t) char request[ESC_REQUEST_BYTES_MAX];
};

/* See change.h. */
struct esc_disguise {
	enum esc_guise {
		ESC_AS_IT_IS,
		ESC_ABSENT,
		ESC_OWNED
	} guise;
	esc_offset directory;
	pid_t pid;
	int64_t until;
};

/* Where the structures of table.h start. */
struct esc_roots {
	esc_offset top;     /* the inode of the mount's own directory */
	esc_offset buckets; /* entries, by parent and name */
	uint32_t bucket_count, entry_count;
	esc_offset dirty; /* entries that the kernel may have out of date */
	esc_offset retries;
	esc_offset usage; /* of drafts, by user */
	struct esc_disguise disguises[32];
	uint64_t last_ino, last_serial;
	_Atomic uint64_t news;   /* counts changes in the store */
	_Atomic uint64_t stamps; /* counts changes of entries' stamps */
};

struct esc_shared {
	uint32_t layout;
	struct esc_roots roots;
	struct esc_backlog_memory backlog;
	struct esc_slot slots[ESC_SLOTS];
};

/* It follows, at an offset that is whole pages on every machine. */
struct esc_pool *esc_shared_pool(struct esc_shared *shared);

int esc_shared_new(struct esc_shared **ret, struct esc_err *err);
/* Accepts NULL. */
void esc_shared_free(struct esc_shared *shared);
