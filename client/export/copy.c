#include "client/export/copy.h"

#include <fcntl.h>
#include <unistd.h>

#include "client/os/files.h"
#include "core/base/clock.h"
#include "core/base/digest.h"
#include "core/base/file.h"
#include "core/format/listing.h"

enum {
	FILE_MODE = S_IRUSR,
	DIRECTORY_MODE = S_IRUSR | S_IXUSR,
};

struct copy {
	struct esc_owner owner;
	struct timespec modified; /* of what is new */
};

static enum esc_file_type type_of(const struct esc_value *value) {
	return value->kind == ESC_UNKNOWN ? ESC_NO_FILE : esc_file_type_of(value);
}

static bool has_owner_and_mode(int fd, mode_t mode, struct esc_owner owner, struct stat *ret) {
	return fd >= 0 && fstat(fd, ret) == 0 && ret->st_mode == mode && ret->st_uid == owner.uid &&
	       ret->st_gid == owner.gid;
}

static bool file_matches(int directory, const char *name, struct esc_str bytes,
			 struct esc_owner owner, struct stat *ret) {
	ESC_FD(fd) = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	ESC_ARENA(arena);
	struct esc_str found;
	return has_owner_and_mode(fd, S_IFREG | FILE_MODE, owner, ret) &&
	       (size_t)ret->st_size == bytes.len &&
	       esc_fd_read(fd, bytes.len, &arena, &found) == 0 && esc_str_eq(found, bytes);
}

static bool has_entries(int directory, size_t count) {
	ESC_ARENA(arena);
	struct esc_directory entries;
	return esc_directory_read(directory, &arena, &entries) == 0 && entries.count == count;
}

static bool directory_matches(int directory, const struct esc_value *value, enum esc_depth depth,
			      struct esc_owner owner, struct stat *ret) {
	if (!has_owner_and_mode(directory, S_IFDIR | DIRECTORY_MODE, owner, ret))
		return false;
	size_t count = 0;
	for (size_t i = 0; type_of(value) == ESC_DIRECTORY && i < value->count; i++) {
		const struct esc_value *child = esc_value_child(value, i);
		enum esc_file_type type = type_of(child);
		if (type == ESC_NO_FILE)
			continue;
		count++;
		struct esc_filename name = esc_filename_of_child(value, i, depth);
		struct stat status;
		ESC_FD(inner) =
			type == ESC_REGULAR ? -1 : esc_directory_enter(directory, name.text);
		if (type == ESC_REGULAR
			    ? !file_matches(directory, name.text, child->text, owner, &status)
			    : !directory_matches(inner, child, ESC_NESTED, owner, &status))
			return false;
	}
	return has_entries(directory, count);
}

bool esc_copy_matches(int directory, const struct esc_value *root, struct esc_owner owner) {
	struct stat status;
	return directory_matches(directory, root, ESC_TOP_LEVEL, owner, &status) &&
	       esc_copy_is_unmodified(&status);
}

static int set_owner_and_mode(int fd, mode_t mode, struct esc_owner owner,
			      struct timespec modified) {
	const struct timespec times[] = { modified, modified };
	if (futimens(fd, times) < 0 || fchmod(fd, mode) < 0)
		return -errno;
	return fchown(fd, owner.uid, owner.gid) < 0 ? -errno : 0;
}

static bool reuse_file(const struct copy *copy, int directory, const char *name,
		       struct esc_str bytes, int previous) {
	struct stat old, linked;
	if (previous < 0 || !file_matches(previous, name, bytes, copy->owner, &old) ||
	    linkat(previous, name, directory, name, 0) < 0)
		return false;
	/* The file's owner may have replaced it since we compared it. */
	if (fstatat(directory, name, &linked, AT_SYMLINK_NOFOLLOW) == 0 &&
	    linked.st_ino == old.st_ino)
		return true;
	(void)unlinkat(directory, name, 0);
	return false;
}

static int write_file(const struct copy *copy, int directory, const char *name,
		      struct esc_str bytes, int previous) {
	if (reuse_file(copy, directory, name, bytes, previous))
		return 0;
	ESC_FD(fd) = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
	int rc = fd < 0 ? -errno : esc_fd_write(fd, bytes);
	return rc < 0 ? rc : set_owner_and_mode(fd, FILE_MODE, copy->owner, copy->modified);
}

static int fill(const struct copy *copy, int directory, const struct esc_value *value,
		enum esc_depth depth, int previous);

static int write_directory(const struct copy *copy, int directory, const char *name,
			   const struct esc_value *value, int previous) {
	if (mkdirat(directory, name, S_IRWXU) < 0)
		return -errno;
	ESC_FD(inner) = esc_directory_enter(directory, name);
	ESC_FD(old) = previous < 0 ? -1 : esc_directory_enter(previous, name);
	int rc = inner < 0 ? inner : fill(copy, inner, value, ESC_NESTED, old);
	if (rc < 0)
		return rc;
	struct stat status;
	bool is_same = directory_matches(old, value, ESC_NESTED, copy->owner, &status);
	return set_owner_and_mode(inner, DIRECTORY_MODE, copy->owner,
				  is_same ? status.st_mtim : copy->modified);
}

static int fill(const struct copy *copy, int directory, const struct esc_value *value,
		enum esc_depth depth, int previous) {
	int rc = 0;
	for (size_t i = 0; rc == 0 && type_of(value) == ESC_DIRECTORY && i < value->count; i++) {
		const struct esc_value *child = esc_value_child(value, i);
		struct esc_filename name = esc_filename_of_child(value, i, depth);
		if (type_of(child) == ESC_REGULAR)
			rc = write_file(copy, directory, name.text, child->text, previous);
		else if (type_of(child) == ESC_DIRECTORY)
			rc = write_directory(copy, directory, name.text, child, previous);
	}
	return rc;
}

/* The signature marks a directory as ours, and is kept in the nanoseconds of its mtime. Readers
 * would see a marker file, and ramfs has no extended attributes. */
static long signature_of(const struct stat *directory) {
	struct esc_digest digest = esc_digest_of(
		(struct esc_str){ (const char *)&directory->st_ino, sizeof(directory->st_ino) });
	uint32_t number;
	memcpy(&number, digest.bytes, sizeof(number));
	return (long)(1 + number % (ESC_SECOND - 1));
}

bool esc_copy_is_unmodified(const struct stat *directory) {
	return directory->st_mtim.tv_nsec == signature_of(directory);
}

int esc_copy_write(int directory, const struct esc_value *root, struct esc_owner owner,
		   int previous) {
	struct copy copy = { .owner = owner, .modified.tv_sec = esc_clock_wall() / ESC_SECOND };
	struct stat status;
	/* No file in a copy is newer than the copy's top directory. */
	if (previous >= 0 && fstat(previous, &status) == 0 && status.st_mtime < INT64_MAX &&
	    status.st_mtime >= copy.modified.tv_sec)
		copy.modified.tv_sec = status.st_mtime + 1;
	int rc = fstat(directory, &status) < 0
			 ? -errno
			 : fill(&copy, directory, root, ESC_TOP_LEVEL, previous);
	if (rc != 0)
		return rc;
	copy.modified.tv_nsec = signature_of(&status);
	return set_owner_and_mode(directory, DIRECTORY_MODE, owner, copy.modified);
}
