/* Everything that a mount cannot rebuild from the store, in one mapping that holds no pointer, so
 * that another worker can take over the mount by mapping it. */
#pragma once

#include <linux/fuse.h>

#include "core/service/audit/queue.h"
#include "fs/shm/table.h"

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

/* Requests in their slots, as the kernel and a later worker see them. */

static inline struct fuse_in_header *esc_slot_header(struct esc_slot *slot) {
	return (struct fuse_in_header *)slot->request;
}

/* For one that has been answered. */
void esc_slot_clear(struct esc_slot *slot);
/* Answers with -errno, and clears it. */
void esc_slot_fail(struct esc_slot *slot, int fuse, int rc);

/* Leaves in the slots only the requests that the last worker left unanswered, and that are worth
 * another try. */
void esc_slots_recover(struct esc_shared *shared, int fuse);
/* Fails those and all that wait to be read. For when there is no worker. */
void esc_slots_fail_all(struct esc_shared *shared, int fuse);
