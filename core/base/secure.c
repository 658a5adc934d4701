#include "core/base/secure.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	HUGE_PAGE = 2 * 1024 * 1024
};

/* The rlimits that the process started with. They are global because rlimits are. */
static struct {
	bool known;
	struct rlimit core, memlock;
} inherited;

/* mlockall() succeeded, so allocations need no mlock2() of their own. */
static bool is_all_locked;

/* Tests by locking, because inside a user namespace CAP_IPC_LOCK is reported but has no effect. */
static bool may_lock_without_limit(void) {
	struct rlimit limit;
	if (getrlimit(RLIMIT_MEMLOCK, &limit) < 0)
		return false;
	limit.rlim_cur = limit.rlim_max;
	if (setrlimit(RLIMIT_MEMLOCK, &limit) < 0)
		return false;
	if (limit.rlim_max == RLIM_INFINITY)
		return true;

	size_t size = (size_t)limit.rlim_max + (size_t)getpagesize();
	void *probe = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (probe == MAP_FAILED)
		return false;
	bool locked = mlock2(probe, size, MLOCK_ONFAULT) == 0;
	munmap(probe, size);
	return locked;
}

int esc_secure_process(struct esc_err *err) {
	if (!inherited.known && (getrlimit(RLIMIT_CORE, &inherited.core) < 0 ||
				 getrlimit(RLIMIT_MEMLOCK, &inherited.memlock) < 0))
		return esc_fail_errno(err, "cannot read this process's limits");
	inherited.known = true;
	/* A core_pattern that pipes to a program ignores RLIMIT_CORE, but obeys PR_SET_DUMPABLE. */
	if (setrlimit(RLIMIT_CORE,
		      &(struct rlimit){ .rlim_cur = 0, .rlim_max = inherited.core.rlim_max }) < 0 ||
	    prctl(PR_SET_DUMPABLE, 0) < 0)
		return esc_fail_errno(err, "cannot turn off core dumps");
	/* A fixed threshold makes free() always return large blocks to the system. */
	mallopt(M_MMAP_THRESHOLD, HUGE_PAGE);
	/* Each malloc heap keeps its peak size, and by default there are eight for each core. */
	mallopt(M_ARENA_MAX, 2);
	/* Under a limit, MCL_FUTURE would make allocations fail once it is reached. */
	is_all_locked =
		may_lock_without_limit() && mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT) == 0;
	return 0;
}

void esc_secure_restore_limits(void) {
	if (!inherited.known)
		return;
	(void)setrlimit(RLIMIT_CORE, &inherited.core);
	(void)setrlimit(RLIMIT_MEMLOCK, &inherited.memlock);
}

void esc_disable_coredumps(void) {
	inherited.core = (struct rlimit){ .rlim_cur = 0, .rlim_max = 0 };
	(void)setrlimit(RLIMIT_CORE, &inherited.core);
}

/* Uses huge pages, because page faults are the largest single cost of a large evaluation. */
static void *alloc_huge(size_t size) {
	void *memory = NULL;
	if (posix_memalign(&memory, HUGE_PAGE, size) == 0)
		(void)madvise(memory, size, MADV_HUGEPAGE);
	return memory;
}

void *esc_secure_alloc(size_t size) {
	char *memory = size < HUGE_PAGE ? malloc(size) : alloc_huge(size);
	if (memory && !is_all_locked) {
		memory[0] = '\0'; /* or GCC takes locking for a read of uninitialized memory */
		(void)mlock2(memory, size, MLOCK_ONFAULT);
	}
	return memory;
}

void esc_secure_free(void *memory, size_t used) {
	if (memory)
		explicit_bzero(memory, used);
	free(memory);
}

void esc_wiping_free(void *memory) {
	esc_secure_free(memory, malloc_usable_size(memory));
}

void *esc_wiping_realloc(void *memory, size_t size) {
	size_t room = malloc_usable_size(memory);
	if (memory && size <= room)
		return memory;
	void *moved = malloc(size);
	if (moved && memory) {
		memcpy(moved, memory, room);
		esc_wiping_free(memory);
	}
	return moved;
}
