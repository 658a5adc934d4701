#include "core/base/file.h"
#include "fs/shm/shared.h"
#include "tests/unit/check.h"

static bool is_all(const char *bytes, size_t len, char expected) {
	return len == 0 || (bytes[0] == expected && memcmp(bytes, bytes + 1, len - 1) == 0);
}

TEST(shm_blocks_come_zeroed_and_never_overlap) {
	struct esc_shared *shared;
	ESC_FD(fd) = -1;
	CHECK(esc_shared_new(&shared, &fd, &(struct esc_err){ 0 }) == 0);
	struct esc_shm *shm = esc_shared_heap(shared);
	struct {
		char *bytes;
		size_t len;
	} blocks[64] = { 0 };
	for (int turn = 0; turn < 5000; turn++) {
		uint32_t i = test_random(ESC_COUNT(blocks));
		if (blocks[i].bytes) {
			CHECK(is_all(blocks[i].bytes, blocks[i].len, (char)(i + 1)));
			esc_shm_free(shm, blocks[i].bytes, blocks[i].len);
		}
		blocks[i].len = 1 + test_random(1U << test_random(19));
		blocks[i].bytes = esc_shm_alloc(shm, blocks[i].len);
		CHECK(blocks[i].bytes && is_all(blocks[i].bytes, blocks[i].len, 0));
		CHECK(esc_shm_at(shm, esc_shm_offset(shm, blocks[i].bytes)) == blocks[i].bytes);
		memset(blocks[i].bytes, (int)i + 1, blocks[i].len);
	}
	CHECK(shm->used < 16 * ESC_MIB); /* so freed blocks were used again */
	CHECK(!esc_shm_alloc(shm, ESC_SHM_BYTES));
	esc_shared_free(shared);
}
