#include "core/repo/items/pin.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/digest.h"
#include "core/base/file.h"

static void add_pin(struct esc_repo *repo, const char *folder, struct esc_str name) {
	char hex[2 * sizeof(struct esc_digest) + 1];
	struct esc_digest digest = esc_digest_of(name);
	esc_hex(digest.bytes, sizeof(digest.bytes), hex);
	ESC_APPEND(&repo->arena, repo->pins, repo->pin_count,
		   esc_arena_printf(&repo->arena, "%s/format-2.%s", folder, hex).ptr);
}

/* Makes one directory. Root gives it to the parent's owner: sudo may have kept a user's HOME, and
 * that user would otherwise be locked out of their own state. */
static int make_one(int parent, const char *name) {
	struct stat status;
	if (mkdirat(parent, name, 0700) < 0)
		return errno == EEXIST ? 0 : -1;
	if (geteuid() != 0 || fstat(parent, &status) < 0 || status.st_uid == 0)
		return 0;
	ESC_FD(fd) = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return fd < 0 ? -1 : fchown(fd, status.st_uid, status.st_gid);
}

/* The path is absolute. */
static int make_folder(const char *path, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_FD(parent) = open("/", O_PATH | O_CLOEXEC);
	for (struct esc_str rest = esc_str_of(path), part; rest.len;) {
		esc_str_cut(rest, '/', &part, &rest);
		const char *name = part.len ? esc_arena_copy(&arena, part).ptr : ".";
		int next = make_one(parent, name) < 0
				   ? -1
				   : openat(parent, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
		if (next < 0)
			return esc_fail_errno(err, "cannot make %s", ESC_QUOTE_TEXT(path));
		esc_fd_close(&parent);
		parent = next;
	}
	return 0;
}

static int write_pin(const char *folder, const char *path, struct esc_err *err) {
	if (access(path, F_OK) == 0)
		return 0;
	int rc = make_folder(folder, err);
	if (rc == 0 && mknod(path, S_IFREG | 0600, 0) < 0 && errno != EEXIST)
		rc = esc_fail_errno(err, "cannot make %s", ESC_QUOTE_TEXT(path));
	return rc < 0 ? rc : esc_dir_sync(folder, err);
}

int esc_pin_write(const struct esc_repo *repo, struct esc_err *err) {
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < repo->pin_count; i++)
		rc = write_pin(repo->pin_folder, repo->pins[i], err);
	return rc < 0 ? esc_fail(err, rc, "this host cannot remember that the store has format 2")
		      : 0;
}

bool esc_pin_find(const struct esc_repo *repo, struct esc_buf *ret_list) {
	for (size_t i = 0; i < repo->pin_count; i++)
		if (access(repo->pins[i], F_OK) == 0)
			esc_buf_printf(ret_list, "%s%s", ret_list->len ? " and " : "",
				       ESC_QUOTE_TEXT(repo->pins[i]));
	return ret_list->len || ret_list->failed;
}

int esc_pin_init(struct esc_repo *repo, const char *folder, const char *address, const char *alias,
		 struct esc_err *err) {
	struct esc_arena *arena = &repo->arena;
	repo->pin_folder = esc_arena_copy(arena, esc_str_of(folder)).ptr;
	add_pin(repo, folder, esc_str_of(address));
	if (alias) {
		struct esc_mac mac;
		int rc = esc_key_sign(&repo->signing_key, esc_arena_printf(arena, "pin %s", alias),
				      &mac, err);
		if (rc != 0)
			return rc;
		add_pin(repo, folder, esc_str_of(mac.hex));
	}
	return arena->exhausted ? esc_fail_memory(err) : 0;
}
