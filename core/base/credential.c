/* Reads a token, a password or a key in whatever encoding an editor or a shell saved it. */

#include "core/base/encoding.h"
#include "core/base/file.h"

int esc_credential_decode(struct esc_arena *arena, struct esc_str bytes, struct esc_str *ret,
			  struct esc_err *err) {
	struct esc_str text;
	bool is_decoded = esc_text_decode(arena, bytes, &text);
	if (arena->exhausted)
		return esc_fail_memory(err);
	if (!is_decoded)
		return esc_fail(err, -EILSEQ, "it is not valid UTF-16; save it as UTF-8");
	if (memchr(text.ptr, '\0', text.len))
		return esc_fail(err, -EILSEQ,
				"it has NUL bytes, like UTF-32, or UTF-16 with no byte order mark; "
				"save it as UTF-8");
	*ret = esc_str_trim(text);
	return 0;
}

int esc_credential_read(const char *path, size_t limit, struct esc_arena *arena,
			struct esc_str *ret, struct esc_err *err) {
	struct esc_str bytes;
	int rc = esc_file_read(path, limit, arena, &bytes);
	return rc < 0 ? esc_fail(err, rc, "%s", strerror(-rc))
		      : esc_credential_decode(arena, bytes, ret, err);
}
