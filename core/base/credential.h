/* A token, a password or a key, however an editor or a shell saved it. A message gives only the
 * cause, for the caller to say of what. */
#pragma once

#include "core/base/arena.h"
#include "core/base/err.h"

/* Decodes UTF-16 and trims. -EILSEQ for an encoding that cannot be read. Bytes that are not UTF-8
 * pass, since they may stand in a comment. */
int esc_credential_decode(struct esc_arena *arena, struct esc_str bytes, struct esc_str *ret,
			  struct esc_err *err);
/* The same for a file, with the errors of esc_file_read() too. */
int esc_credential_read(const char *path, size_t limit, struct esc_arena *arena,
			struct esc_str *ret, struct esc_err *err);
