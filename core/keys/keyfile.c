#include "core/keys/keyfile.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/digest.h"
#include "core/base/encoding.h"
#include "core/base/file.h"

#define NEW ".new-"
#define OLD ".old-"

enum {
	FILE_BYTES_MAX = 1024,
	ID_BYTES = 8,
};

struct keyfile {
	struct esc_master_key master_key;
	struct esc_key key;
	char id[2 * ID_BYTES + 1];
};

static int wrap(const struct esc_master_key *master_key, struct esc_str purpose,
		const struct esc_key *key, struct esc_arena *arena, struct esc_str *ret,
		struct esc_err *err) {
	return esc_key_seal(&((const struct keyfile *)master_key)->key, purpose, esc_key_bytes(key),
			    arena, ret, err);
}

static int unwrap(const struct esc_master_key *master_key, struct esc_str purpose,
		  struct esc_str wrapped, struct esc_key *ret, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_str plain;
	int rc = esc_key_unseal(&((const struct keyfile *)master_key)->key, purpose, wrapped,
				&arena, &plain, err);
	if (rc < 0)
		return rc;
	return esc_key_from(plain, ret) ? 0 : -EBADMSG;
}

static void fingerprint(const struct esc_key *key, char ret[2 * ID_BYTES + 1]) {
	struct esc_digest digest = esc_digest_of(esc_key_bytes(key));
	esc_hex(digest.bytes, ID_BYTES, ret);
}

static const char *directory_of(struct esc_arena *arena, const char *path) {
	char *copy = (char *)esc_arena_copy(arena, esc_str_of(path)).ptr;
	return arena->exhausted ? "" : dirname(copy);
}

static int read_key(const char *path, struct esc_key *ret, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_str text, bytes;
	struct esc_err cause = { 0 };
	int rc = esc_credential_read(path, FILE_BYTES_MAX, &arena, &text, &cause);
	if (rc == -ENOENT)
		return esc_fail(
			err, rc,
			"the master key %s is missing, and the store cannot be read without it; "
			"restore the file, or set ESCFS_CONFIG_DIR to its directory",
			ESC_QUOTE_TEXT(path));
	if (rc < 0 && rc != -EFBIG && rc != -EILSEQ)
		return esc_fail(err, rc, "cannot read the master key %s: %s", ESC_QUOTE_TEXT(path),
				cause.msg);
	if (rc < 0 || !esc_base64_decode(&arena, text, &bytes) || !esc_key_from(bytes, ret))
		return esc_fail(err, -ENOKEY,
				"the master key %s is damaged: it must be 32 bytes in base64%s%s",
				ESC_QUOTE_TEXT(path), rc == -EILSEQ ? ", but " : "",
				rc == -EILSEQ ? cause.msg : "");
	return 0;
}

static const struct esc_master_key *add(struct esc_master_keyring *keyring, const char *path,
					struct esc_master_key like, struct esc_err *err) {
	static const struct esc_master_key_ops ops = { .wrap = wrap,
						       .unwrap = unwrap,
						       .check = esc_master_key_no_check };
	struct keyfile *self = ESC_NEW(&keyring->arena, struct keyfile, 1);
	if (!self || read_key(path, &self->key, err) < 0)
		return NULL;
	fingerprint(&self->key, self->id);
	self->master_key = (struct esc_master_key){
		.ops = &ops,
		.id = self->id,
		.kind = like.kind,
		.location = esc_arena_copy(&keyring->arena, esc_str_of(path)).ptr,
		.configured_path = like.configured_path
	};
	esc_master_keyring_add(keyring, &self->master_key);
	return &self->master_key;
}

const struct esc_master_key *esc_keyfile_add(struct esc_master_keyring *keyring, const char *path,
					     struct esc_master_key like) {
	return add(keyring, path, like,
		   keyring->load_error.msg[0] ? &(struct esc_err){ 0 } : &keyring->load_error);
}

static struct esc_master_key template_for(struct esc_master_keyring *keyring,
					  const char *configured_path) {
	return (struct esc_master_key){
		.kind = ESC_KIND_FILE,
		.configured_path = esc_arena_copy(&keyring->arena, esc_str_of(configured_path)).ptr
	};
}

static bool is_suffix(const char *text, const char *infix) {
	return esc_str_starts(esc_str_of(text), infix) &&
	       strlen(text) == strlen(infix) + 2 * (size_t)ID_BYTES;
}

static void add_siblings(struct esc_master_keyring *keyring, struct esc_master_key like) {
	const char *slash = strrchr(like.configured_path, '/'),
		   *name = slash ? slash + 1 : like.configured_path;
	struct dirent **entries = NULL;
	int count = scandir(directory_of(&keyring->arena, like.configured_path), &entries, NULL,
			    alphasort);
	for (int i = 0; i < count; i++) {
		const char *it = entries[i]->d_name;
		const char *rest = esc_str_starts(esc_str_of(it), name) ? it + strlen(name) : "";
		if (is_suffix(rest, NEW) || is_suffix(rest, OLD))
			esc_keyfile_add(keyring,
					esc_arena_printf(&keyring->arena, "%s%s",
							 like.configured_path, rest)
						.ptr,
					like);
		free(entries[i]);
	}
	free((void *)entries);
}

/* Locks out renames while the directory is listed, or the listing could miss a key. */
static int lock_directory(const char *directory, int how) {
	int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	while (fd >= 0 && flock(fd, how) < 0 && errno == EINTR)
		continue;
	return fd;
}

const struct esc_master_key *esc_keyfile_add_configured(struct esc_master_keyring *keyring,
							const char *path, bool with_siblings) {
	struct esc_master_key like = template_for(keyring, path);
	if (!with_siblings)
		return esc_keyfile_add(keyring, path, like);
	__attribute__((unused)) ESC_FD(lock) =
		lock_directory(directory_of(&keyring->arena, path), LOCK_SH);
	const struct esc_master_key *master_key = esc_keyfile_add(keyring, path, like);
	add_siblings(keyring, like);
	return master_key;
}

static int load(const void *path, bool is_first, struct esc_master_keyring *keyring,
		struct esc_err *err) {
	(void)err;
	keyring->first = esc_keyfile_add_configured(keyring, path, !is_first);
	return 0;
}

int esc_keyfile_open(const char *path, struct esc_master **ret, struct esc_err *err) {
	return esc_master_new(load, path, ret, err);
}

/* Whoever could read the old key must be able to read the new one, even if root makes it. If the
 * group cannot be kept, its rights must not pass to the creator's group. */
static int copy_permissions(int fd, const char *like, const char *directory) {
	bool is_root = geteuid() == 0;
	struct stat status;
	if (stat(like, &status) < 0)
		return is_root && stat(directory, &status) == 0
			       ? fchown(fd, status.st_uid, status.st_gid)
			       : 0;
	if (fchown(fd, is_root ? status.st_uid : (uid_t)-1, status.st_gid) == 0)
		return fchmod(fd, status.st_mode & 0660);
	return is_root ? -1 : fchmod(fd, status.st_mode & 0600);
}

/* The file appears only once the whole key is on the disk, and never replaces another. */
static int write_key(const char *path, const struct esc_key *key, const char *like,
		     struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_str text = esc_base64_encode(&arena, esc_key_bytes(key));
	struct esc_str line = esc_arena_printf(&arena, "%.*s\n", (int)text.len, text.ptr);
	char *template = (char *)esc_arena_printf(&arena, "%s.XXXXXX", path).ptr;
	const char *directory = directory_of(&arena, path);
	int rc = arena.exhausted ? esc_fail_memory(err) : esc_dir_make(directory, err);
	if (rc < 0)
		return rc;
	ESC_FD(fd) = mkostemp(template, O_CLOEXEC);
	if (fd < 0)
		return esc_fail_errno(err, "cannot create the master key %s", ESC_QUOTE_TEXT(path));
	if (((like && copy_permissions(fd, like, directory) < 0) || esc_fd_write(fd, line) < 0 ||
	     fsync(fd) < 0 || link(template, path) < 0) &&
	    errno != EEXIST)
		rc = esc_fail_errno(err, "cannot write the master key %s", ESC_QUOTE_TEXT(path));
	unlink(template);
	return rc < 0 ? rc : esc_dir_sync(directory, err);
}

int esc_keyfile_make(const char *path, struct esc_err *err) {
	if (access(path, F_OK) == 0)
		return 0;
	ESC_KEY(key);
	int rc = esc_random(key.bytes, sizeof(key.bytes), err);
	return rc < 0 ? rc : write_key(path, &key, NULL, err);
}

static const char *sibling_path(struct esc_arena *arena, const char *configured_path,
				const char *infix, const struct esc_key *key) {
	char id[2 * ID_BYTES + 1];
	fingerprint(key, id);
	return esc_arena_printf(arena, "%s%s%s", configured_path, infix, id).ptr;
}

int esc_keyfile_add_new(struct esc_master_keyring *keyring, const char *path,
			const struct esc_master_key **ret, struct esc_err *err) {
	ESC_KEY(key);
	int rc = esc_random(key.bytes, sizeof(key.bytes), err);
	const char *name = sibling_path(&keyring->arena, path, NEW, &key);
	if (rc == 0)
		rc = keyring->arena.exhausted ? esc_fail_memory(err)
					      : write_key(name, &key, path, err);
	if (rc < 0)
		return rc;
	*ret = add(keyring, name, template_for(keyring, path), err);
	return *ret ? 0 : esc_fail(err, -ENOKEY, "cannot use the new key");
}

bool esc_keyfile_is_new(const struct esc_master_key *master_key) {
	return master_key->configured_path &&
	       is_suffix(master_key->location + strlen(master_key->configured_path), NEW);
}

/* Copies the current key to PATH.old-ID. A hard link would not do, as PATH may be a symlink. */
static int keep_old(const char *configured_path, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_KEY(old);
	ESC_KEY(kept);
	int rc = read_key(configured_path, &old, err);
	if (rc == -ENOENT) {
		esc_err_clear(err);
		return 0;
	}
	const char *path = sibling_path(&arena, configured_path, OLD, &old);
	if (rc == 0)
		rc = arena.exhausted ? esc_fail_memory(err)
				     : write_key(path, &old, configured_path, err);
	if (rc == 0)
		rc = read_key(path, &kept, err);
	if (rc == 0 && !esc_str_eq(esc_key_bytes(&old), esc_key_bytes(&kept)))
		return esc_fail(err, -EEXIST, "%s holds another key", ESC_QUOTE_TEXT(path));
	return rc;
}

int esc_keyfile_promote(const struct esc_master_key *master_key, struct esc_err *err) {
	if (!esc_keyfile_is_new(master_key))
		return 0;
	ESC_ARENA(arena);
	const char *directory = directory_of(&arena, master_key->configured_path);
	ESC_FD(lock) = lock_directory(directory, LOCK_EX);
	if (lock < 0)
		return esc_fail_errno(err, "cannot open %s", ESC_QUOTE_TEXT(directory));
	if (access(master_key->location, F_OK) < 0) /* another process was quicker */
		return 0;
	int rc = keep_old(master_key->configured_path, err);
	if (rc < 0)
		return esc_fail(err, rc, "cannot keep the old key");
	if (rename(master_key->location, master_key->configured_path) < 0)
		return esc_fail_errno(err, "cannot move the new key to %s",
				      ESC_QUOTE_TEXT(master_key->configured_path));
	return esc_dir_sync(directory, err);
}
