/* Reads and writes whole files without stdio, whose buffers are not wiped. Descriptors stay the
 * caller's. Results live in the caller's arena. The functions are thread-safe. */
#pragma once

#include <sys/types.h>

#include "core/base/arena.h"
#include "core/base/err.h"

#define ESC_FD(name) ESC_AUTO(esc_fd_close) int name

/* Closes a descriptor that is not negative, and sets it to -1. */
void esc_fd_close(int *fd);

/* Reads to the end. Returns -errno, which is -EFBIG past `limit` bytes. */
int esc_fd_read(int fd, size_t limit, struct esc_arena *arena, struct esc_str *ret);
/* Discards what a non-blocking descriptor has to read. */
void esc_fd_drain(int fd);
int esc_fd_write(int fd, struct esc_str bytes);
int esc_file_read(const char *path, size_t limit, struct esc_arena *arena, struct esc_str *ret);

/* Makes a directory and any missing parents, 0700, so that they survive power loss. */
int esc_dir_make(const char *path, struct esc_err *err);
/* Makes the names in a directory survive power loss. */
int esc_dir_sync(const char *path, struct esc_err *err);
/* Returns 1, 0 or -errno. */
int esc_dir_is_empty(const char *path);
/* Whether the file is on a tmpfs or a ramfs. */
bool esc_fd_is_in_memory(int fd);

/* Decodes a token, a password or a key from UTF-16 if need be, and trims it. -EILSEQ for an
 * encoding that cannot be read. Invalid UTF-8 passes, since it may be in a comment. The message
 * gives only the cause, so the caller adds what was being read. */
int esc_credential_decode(struct esc_arena *arena, struct esc_str bytes, struct esc_str *ret,
			  struct esc_err *err);
/* esc_credential_decode() on a file. It also has the errors of esc_file_read(). */
int esc_credential_read(const char *path, size_t limit, struct esc_arena *arena,
			struct esc_str *ret, struct esc_err *err);
