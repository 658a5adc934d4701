/* The file that `escfs backup` writes. */
#include "core/repo/backup/backup.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/repo/backup/frames.h"
#include "tests/fuzz/stage.h"
#include "tests/fuzz/target.h"

static const struct esc_key key = { 0 };

static int file_of(struct esc_str bytes) {
	int fd = memfd_create("backup", MFD_CLOEXEC);
	REQUIRE(fd >= 0 && esc_fd_write(fd, bytes) == 0 && lseek(fd, 0, SEEK_SET) == 0);
	return fd;
}

static int lend_master(void *context, struct esc_store *store, struct esc_master **ret,
		       struct esc_err *err) {
	(void)context, (void)store, (void)err;
	*ret = stage_open()->master;
	return 0;
}

/* No input was written under this run's key, so none may leave anything in the store. */
static void check_restore(struct esc_arena *arena, struct esc_str bytes) {
	ESC_FD(fd) = file_of(bytes);
	struct esc_err err = { 0 };
	REQUIRE(esc_backup_restore(stage_open()->store, lend_master, NULL, fd, &err) < 0);
	REQUIRE(is_fit_message(err.msg));
	REQUIRE(stage_contents(arena).count == 0);
}

/* A backup of one item, and then of `more`, which need not be items at all. */
static struct esc_str write_frames(struct esc_arena *arena, struct esc_str value,
				   struct esc_str more) {
	ESC_FD(fd) = file_of(ESC_STR(""));
	ESC_FRAMES(frames, fd);
	struct esc_str bytes;
	REQUIRE(esc_frames_write_header(&frames, ESC_STR("meta"), NO_ERR) == 0);
	REQUIRE(esc_frames_unlock(&frames, &key, NO_ERR) == 0);
	REQUIRE(esc_frames_add(&frames, ESC_STR("key"), value, NO_ERR) == 0);
	esc_buf_add(&frames.pending, more);
	REQUIRE(esc_frames_end(&frames, NO_ERR) == 0);
	REQUIRE(lseek(fd, 0, SEEK_SET) == 0 && esc_fd_read(fd, SIZE_MAX / 2, arena, &bytes) == 0);
	return bytes;
}

/* Whether it is whole. Gives the value of its first item. */
static bool read_frames(struct esc_arena *arena, struct esc_str bytes, struct esc_str *ret) {
	ESC_FD(fd) = file_of(bytes);
	ESC_FRAMES(frames, fd);
	struct esc_str meta;
	struct esc_commit first, end;
	if (esc_frames_read_header(&frames, &meta, NO_ERR) != 0 ||
	    esc_frames_unlock(&frames, &key, NO_ERR) != 0 ||
	    esc_frames_next(&frames, arena, &first, NO_ERR) != 0 ||
	    esc_frames_next(&frames, arena, &end, NO_ERR) != 0)
		return false;
	REQUIRE(first.write_count && !end.write_count);
	*ret = first.writes[0].value;
	return true;
}

/* A file, and also what to put in one. That reads back, but not once it is cut or changed. */
TARGET(backup) {
	check_restore(arena, input);
	struct esc_str value, bytes = write_frames(arena, input, ESC_STR(""));
	REQUIRE(read_frames(arena, bytes, &value));
	REQUIRE_SAME(value, input);
	size_t at = esc_str_hash(input) % bytes.len;
	REQUIRE(!read_frames(arena, esc_str_slice(bytes, 0, at), &value));
	((char *)bytes.ptr)[at] ^= 1;
	REQUIRE(!read_frames(arena, bytes, &value));
	if (read_frames(arena, write_frames(arena, ESC_STR("first"), input), &value))
		REQUIRE(esc_str_is(value, "first"));
}
