/* The shared memory: all of a mount's state that cannot be rebuilt from the store. It holds no
 * pointers, so a new worker takes over by mapping it. The supervisor owns it. At most one worker
 * uses it at a time, and each slot belongs to one of that worker's threads. */
#pragma once

#include <linux/fuse.h>

#include "core/service/audit/audit.h"
#include "fs/shm/table.h"

/* Change this name whenever a structure here or in the shared heap changes. */
#define ESC_SHARED_LAYOUT "escfs layout 7"

enum {
	ESC_SLOTS = 4096,
	ESC_WRITE_BYTES_MAX = 8 * 1024, /* small, since a slot in use is resident */
	ESC_REQUEST_BYTES_MAX = ESC_WRITE_BYTES_MAX + 4000, /* room for its headers */
};

/* Holds a request from its read() to its reply, so that the next worker can replay it after a
 * crash: the kernel never sends it again. A free slot's request has a length of 0. */
struct esc_slot {
	int64_t since;         /* when it was deferred, on the steady clock */
	uint32_t resume_state; /* see esc_request_resume_state() */
	uint16_t crash_score;  /* grows when a worker dies while the request is under way */
	bool is_replay;
	_Alignas(uint64_t) char request[ESC_REQUEST_BYTES_MAX];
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

/* Every version of escfs reads this at offset 0, so it must never change. */
struct esc_layout {
	char name[32];
	uint64_t sizes[8];
};

struct esc_shared {
	struct esc_layout layout;
	struct esc_health health;
	dev_t device;
	uint32_t slots_used; /* later slots are untouched, and so cost no memory */
	/* The kernel sends FUSE_INIT once, but each worker's libfuse must see it. */
	_Alignas(uint64_t) char init_request[512];
	struct esc_superblock super;
	struct esc_audit_queue_memory audit_queue;
	struct esc_slot slots[ESC_SLOTS];
};

/* The heap follows this structure, at an offset that is page-aligned on every machine. */
struct esc_shm *esc_shared_heap(struct esc_shared *shared);

/* The descriptor is the caller's to close, even after a failure. */
int esc_shared_new(struct esc_shared **ret, int *ret_fd, struct esc_err *err);
/* -EPROTO if the memory has another layout than this build's. */
int esc_shared_check(int fd, struct esc_err *err);
int esc_shared_open(int fd, struct esc_shared **ret, struct esc_err *err);
/* Accepts NULL. */
void esc_shared_free(struct esc_shared *shared);

static inline struct fuse_in_header *esc_slot_header(struct esc_slot *slot) {
	return (struct fuse_in_header *)slot->request;
}

/* Frees the slot of a request that has been answered. */
void esc_slot_clear(struct esc_slot *slot);
/* Replies with -errno, and frees the slot. */
void esc_slot_fail(struct esc_slot *slot, int fuse, int rc);

/* Leaves in the slots only the requests that the last worker left unanswered. Fails those that seem
 * to crash workers. */
void esc_slots_recover(struct esc_shared *shared, int fuse);
/* Fails every unanswered request, read or not. For the supervisor, while no worker can start. */
void esc_slots_fail_all(struct esc_shared *shared, int fuse);
