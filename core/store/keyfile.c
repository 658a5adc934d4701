#include "core/store/keyfile.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/base64.h"
#include "core/base/file.h"
#include "core/base/secure.h"

enum {
	FILE_BYTES_MAX = 1024
};

struct keyfile {
	struct esc_master master;
	struct esc_key key;
	char path[];
};

static struct esc_str bytes_of(const struct esc_key *key) {
	return (struct esc_str){ (const char *)key->bytes, sizeof(key->bytes) };
}

static bool key_from(struct esc_str bytes, struct esc_key *ret) {
	if (bytes.len != sizeof(ret->bytes))
		return false;
	memcpy(ret->bytes, bytes.ptr, bytes.len);
	return true;
}

static int wrap(struct esc_master *master, struct esc_str purpose, const struct esc_key *key,
		struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	return esc_key_seal(&((struct keyfile *)master)->key, purpose, bytes_of(key), arena, ret,
			    err);
}

static int unwrap(struct esc_master *master, struct esc_str purpose, struct esc_str wrapped,
		  struct esc_key *ret, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_str plain;
	int rc = esc_key_unseal(&((struct keyfile *)master)->key, purpose, wrapped, &arena, &plain,
				err);
	if (rc < 0)
		return rc;
	return key_from(plain, ret) ? 0 : -EBADMSG;
}

static void destroy(struct esc_master *master) {
	esc_secure_free(master, sizeof(struct keyfile));
}

/* The name appears only once the whole key is on the disk, and never replaces another. */
static int publish(char *template, const char *path, struct esc_str line, struct esc_err *err) {
	ESC_FD(fd) = mkostemp(template, O_CLOEXEC);
	if (fd < 0)
		return esc_fail_errno(err, "cannot create the master key %s", ESC_QUOTE_TEXT(path));
	int rc = 0;
	if ((esc_fd_write(fd, line) < 0 || fsync(fd) < 0 || link(template, path) < 0) &&
	    errno != EEXIST)
		rc = esc_fail_errno(err, "cannot write the master key %s", ESC_QUOTE_TEXT(path));
	unlink(template);
	return rc;
}

int esc_keyfile_make(const char *path, struct esc_err *err) {
	if (access(path, F_OK) == 0)
		return 0;
	ESC_ARENA(arena);
	ESC_KEY(key);
	int rc = esc_random(key.bytes, sizeof(key.bytes), err);
	if (rc < 0)
		return rc;
	struct esc_str text = esc_base64_encode(&arena, bytes_of(&key));
	struct esc_str line = esc_arena_printf(&arena, "%.*s\n", (int)text.len, text.ptr);
	char *template = (char *)esc_arena_printf(&arena, "%s.XXXXXX", path).ptr;
	char *copy = (char *)esc_arena_copy(&arena, esc_str_of(path)).ptr;
	if (arena.exhausted)
		return esc_fail_memory(err);

	const char *directory = dirname(copy);
	rc = esc_dir_make(directory, err);
	if (rc == 0)
		rc = publish(template, path, line, err);
	return rc < 0 ? rc : esc_dir_sync(directory, err);
}

int esc_keyfile_open(const char *path, struct esc_master **ret, struct esc_err *err) {
	static const struct esc_master_ops ops = { wrap, unwrap, destroy };
	ESC_ARENA(arena);
	ESC_KEY(key);
	struct esc_str text;
	int rc = esc_file_read(path, FILE_BYTES_MAX, &arena, &text);
	if (rc == -ENOENT)
		return esc_fail(
			err, -ENOKEY,
			"the master key %s is missing, and the store cannot be read without it; "
			"restore the file, or set ESCFS_CONFIG_DIR to its directory",
			ESC_QUOTE_TEXT(path));
	if (rc < 0 && rc != -EFBIG)
		return esc_fail(err, rc, "cannot read the master key %s: %s", ESC_QUOTE_TEXT(path),
				strerror(-rc));
	struct esc_str bytes;
	if (rc < 0 || !esc_base64_decode(&arena, esc_str_trim(text), &bytes) ||
	    !key_from(bytes, &key))
		return esc_fail(err, -ENOKEY,
				"the master key %s is damaged: it must be 32 bytes in base64",
				ESC_QUOTE_TEXT(path));

	size_t path_size = strlen(path) + 1;
	struct keyfile *self = esc_secure_alloc(sizeof(*self) + path_size);
	if (!self)
		return esc_fail_memory(err);
	self->master = (struct esc_master){ &ops, memcpy(self->path, path, path_size) };
	self->key = key;
	*ret = &self->master;
	return 0;
}
