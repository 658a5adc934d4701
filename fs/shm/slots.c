/* Decides which requests in the slots a new worker replays, and fails the others. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "fs/shm/shared.h"

enum {
	/* A request that was under way at three crashes is taken to be their cause. SIGKILL counts
	 * for less: it can have any reason, though the out-of-memory killer is one. */
	CRASH_SCORE_MAX = 33,
	SCORE_PER_CRASH = 11,
	SCORE_PER_KILL = 1,
	INTERRUPT_BIT = 1,
};

void esc_slot_clear(struct esc_slot *slot) {
	esc_slot_header(slot)->len = 0;
	esc_compiler_barrier();
	slot->resume_state = slot->crash_score = 0;
	slot->is_replay = false;
}

static bool answer(int fuse, uint64_t unique, int rc) {
	struct fuse_out_header reply = { .len = sizeof(reply), .error = rc, .unique = unique };
	return write(fuse, &reply, sizeof(reply)) > 0;
}

void esc_slot_fail(struct esc_slot *slot, int fuse, int rc) {
	(void)answer(fuse, esc_slot_header(slot)->unique, rc);
	esc_slot_clear(slot);
}

static void give_up(struct esc_shared *shared, struct esc_slot *slot, int fuse) {
	uint32_t opcode = esc_slot_header(slot)->opcode;
	shared->super.lost_write |=
		opcode == FUSE_WRITE || opcode == FUSE_SETATTR || opcode == FUSE_FLUSH;
	esc_slot_fail(slot, fuse, -EIO);
}

/* Whether the kernel still waits for a reply; the last worker may have died just after sending one.
 * As a probe, this replies to the request's INTERRUPT. The kernel accepts that, to no effect, only
 * while the request itself is unanswered. */
static bool is_awaited(struct esc_slot *slot, int fuse) {
	const struct fuse_in_header *header = esc_slot_header(slot);
	return header->len && header->opcode != FUSE_INTERRUPT &&
	       answer(fuse, header->unique | INTERRUPT_BIT, 0);
}

void esc_slots_recover(struct esc_shared *shared, int fuse) {
	struct esc_health *health = &shared->health;
	for (struct esc_slot *slot = shared->slots; slot < shared->slots + shared->slots_used;
	     slot++) {
		if (!is_awaited(slot, fuse)) {
			esc_slot_clear(slot);
			continue;
		}
		if (health->fatal_signal)
			slot->crash_score +=
				health->fatal_signal == SIGKILL ? SCORE_PER_KILL : SCORE_PER_CRASH;
		slot->is_replay = true;
		bool is_hopeless = slot->crash_score >= CRASH_SCORE_MAX;
		health->counts[is_hopeless ? ESC_COUNT_GIVEN_UP : ESC_COUNT_REPLAYED]++;
		if (is_hopeless)
			give_up(shared, slot, fuse);
	}
}

void esc_slots_fail_all(struct esc_shared *shared, int fuse) {
	for (struct esc_slot *slot = shared->slots; slot < shared->slots + shared->slots_used;
	     slot++)
		if (is_awaited(slot, fuse))
			give_up(shared, slot, fuse);
	/* The kernel withdraws a request whose caller is killed, so a blocking read() could
	 * hang. */
	int flags = fcntl(fuse, F_GETFL);
	fcntl(fuse, F_SETFL, flags | O_NONBLOCK);
	struct esc_slot *slot = &shared->slots[0];
	for (int count = 0;
	     count < ESC_SLOTS && read(fuse, slot->request, sizeof(slot->request)) > 0; count++)
		give_up(shared, slot, fuse);
	fcntl(fuse, F_SETFL, flags);
}
