#include "fs/shared.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/base/file.h"

#define POOL_START ((sizeof(struct esc_shared) / ESC_MIB + 1) * ESC_MIB)
#define MAPPING_BYTES (POOL_START + ESC_POOL_BYTES)

struct esc_pool *esc_shared_pool(struct esc_shared *shared) {
	return (struct esc_pool *)((char *)shared + POOL_START);
}

int esc_shared_new(struct esc_shared **ret, struct esc_err *err) {
	ESC_FD(fd) = memfd_create("escfs", MFD_CLOEXEC);
	struct esc_shared *shared = MAP_FAILED;
	if (fd >= 0 && ftruncate(fd, MAPPING_BYTES) == 0)
		shared = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_NORESERVE, fd, 0);
	if (shared == MAP_FAILED)
		return esc_fail_errno(err, "cannot map the memory of the mount");
	shared->layout = ESC_SHARED_LAYOUT;
	*ret = shared;
	return 0;
}

void esc_shared_free(struct esc_shared *shared) {
	if (shared)
		munmap(shared, MAPPING_BYTES);
}
