/* Reads a token, a password or a key in whatever encoding an editor or a shell saved it. */
#pragma once

#include "core/base/arena.h"
#include "core/base/err.h"

/* Decodes a token, a password or a key from UTF-16 if need be, and trims it. -EILSEQ for an
 * encoding that cannot be read. Invalid UTF-8 passes, since it may be in a comment. The message
 * gives only the cause, so the caller adds what was being read. */
int esc_credential_decode(struct esc_arena *arena, struct esc_str bytes, struct esc_str *ret,
			  struct esc_err *err);
/* esc_credential_decode() on a file. It also has the errors of esc_file_read(). */
int esc_credential_read(const char *path, size_t limit, struct esc_arena *arena,
			struct esc_str *ret, struct esc_err *err);
