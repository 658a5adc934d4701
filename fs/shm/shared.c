#include "fs/shm/shared.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/base/file.h"
#include "fs/shm/retry.h"
#include "fs/shm/write_buffer.h"

#define HEAP_START ((sizeof(struct esc_shared) / ESC_MIB + 1) * ESC_MIB)
#define MAPPING_BYTES (HEAP_START + ESC_SHM_BYTES)

/* The sizes catch most changes after which someone forgot to change ESC_SHARED_LAYOUT. */
static const struct esc_layout own_layout = {
	ESC_SHARED_LAYOUT,
	{ sizeof(struct esc_shared), sizeof(struct esc_entry), sizeof(struct esc_cached_policy),
	  sizeof(struct esc_inode), sizeof(struct esc_handle), sizeof(struct esc_write_buffer),
	  sizeof(struct esc_retry), sizeof(struct esc_shm) },
};

struct esc_shm *esc_shared_heap(struct esc_shared *shared) {
	return (struct esc_shm *)((char *)shared + HEAP_START);
}

int esc_shared_open(int fd, struct esc_shared **ret, struct esc_err *err) {
	struct esc_shared *shared = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE,
					 MAP_SHARED | MAP_NORESERVE, fd, 0);
	if (shared == MAP_FAILED)
		return esc_fail_errno(err, "cannot map the memory of the mount");
	*ret = shared;
	return 0;
}

int esc_shared_new(struct esc_shared **ret, int *ret_fd, struct esc_err *err) {
	*ret_fd = memfd_create("escfs", MFD_CLOEXEC);
	if (*ret_fd < 0 || ftruncate(*ret_fd, MAPPING_BYTES) < 0)
		return esc_fail_errno(err, "cannot make the memory of the mount");
	int rc = esc_shared_open(*ret_fd, ret, err);
	if (rc == 0)
		(*ret)->layout = own_layout;
	return rc;
}

int esc_shared_check(int fd, struct esc_err *err) {
	struct esc_layout layout;
	if (pread(fd, &layout, sizeof(layout), 0) != sizeof(layout))
		return esc_fail(err, -EINVAL, "only a mount can start a worker");
	if (memcmp(&layout, &own_layout, sizeof(layout)) != 0)
		return esc_fail(
			err, -EPROTO,
			"the shared layout of this version of escfs differs from the mount's; "
			"unmount, and mount again");
	return 0;
}

void esc_shared_free(struct esc_shared *shared) {
	if (shared)
		munmap(shared, MAPPING_BYTES);
}
