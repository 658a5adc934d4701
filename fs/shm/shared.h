/* Everything that a mount cannot rebuild from the store, in one mapping that holds no pointer, so
 * that another worker can take over the mount by mapping it. */
#pragma once

#include "core/service/audit/queue.h"
#include "fs/shm/shm_alloc.h"

/* Change it with any change to these structures or to those that lie in the pool. */
#define ESC_SHARED_LAYOUT "escfs layout 7"

enum {
	ESC_SLOTS = 4096,
	ESC_WRITE_BYTES_MAX = 8 * 1024, /* small, since all of a slot that is in use is resident */
	ESC_REQUEST_BYTES_MAX = ESC_WRITE_BYTES_MAX + 4000, /* room for its headers */
};

/* A request, from when it is read until it is answered. A free slot starts with a length of 0. */
struct esc_slot {
	int64_t since;         /* when it was found to be slow, on the steady clock */
	uint32_t resume_state; /* what its handler notes, so that a second try repeats nothing */
	uint16_t crash_score;  /* against it, for workers that died while it was under way */
	bool is_replay;
	_Alignas(uint64_t) char request[ESC_REQUEST_BYTES_MAX];
};

/* See change.h. */
struct esc_override {
	enum esc_override_kind {
		ESC_OVERRIDE_NONE,
		ESC_OVERRIDE_ABSENT,
		ESC_OVERRIDE_OWNED,
		ESC_OVERRIDE_COPIED, /* of a folder of tags: the process has read one, to move it
				      * elsewhere
				      */
	} kind;
	esc_offset entry;
	pid_t pid;
	int64_t until;
};

/* Where the structures of table.h start. */
struct esc_superblock {
	esc_offset root;    /* the inode of the mount's own directory */
	esc_offset buckets; /* entries, by parent and name */
	uint32_t bucket_count, entry_count;
	esc_offset dirty; /* entries that the kernel may have out of date */
	esc_offset retries;
	esc_offset usage; /* see quota.h */
	bool lost_write;  /* one was failed unread, so the drafts that are open cannot be trusted */
	struct esc_override overrides[32];
	uint64_t last_ino, last_inode_seq;
	_Atomic uint64_t store_changes; /* counts changes in the store */
	_Atomic uint64_t version_ticks; /* counts changes of entries' stamps */
};

enum esc_count {
	ESC_COUNT_OPENS,
	ESC_COUNT_DENIED,
	ESC_COUNT_FAILED,
	ESC_COUNT_CALLS,
	ESC_COUNT_CALLS_FAILED,
	ESC_COUNT_RESTARTS,
	ESC_COUNT_RELOADS,
	ESC_COUNT_REPLAYED,
	ESC_COUNT_GIVEN_UP,
	ESC_COUNTS
};

struct esc_health {
	pid_t supervisor;
	_Atomic pid_t worker; /* 0 while there is none */
	int fatal_signal;     /* of the last worker, or 0 */
	int64_t started;
	_Atomic uint64_t counts[ESC_COUNTS];
};

/* It is first in every version, and stays as it is. */
struct esc_layout {
	char name[32];
	uint64_t sizes[8];
};

struct esc_shared {
	struct esc_layout layout;
	struct esc_health health;
	dev_t device;
	uint32_t slots_used; /* no later one has been touched, so none costs memory */
	_Alignas(uint64_t) char init_request[512]; /* the kernel's first request, which each worker
						  needs */
	struct esc_superblock super;
	struct esc_audit_queue_memory audit_queue;
	struct esc_slot slots[ESC_SLOTS];
};

/* It follows, at an offset that is whole pages on every machine. */
struct esc_shm *esc_shared_heap(struct esc_shared *shared);

/* The descriptor is the caller's to close, even after a failure. */
int esc_shared_new(struct esc_shared **ret, int *ret_fd, struct esc_err *err);
/* -EPROTO if it is not laid out as this program would have it. */
int esc_shared_check(int fd, struct esc_err *err);
int esc_shared_open(int fd, struct esc_shared **ret, struct esc_err *err);
/* Accepts NULL. */
void esc_shared_free(struct esc_shared *shared);
