#include "client/kms/common.h"

#include "core/base/encoding.h"
#include "core/base/file.h"
#include "core/lang/value/fields.h"

#define CALL_TIMEOUT (10 * ESC_SECOND)

enum {
	BYTES_MAX = 256 * 1024 /* of a reply, or a file of credentials */
};

struct esc_kms_master_key *esc_kms_add(struct esc_master_keyring *keyring,
				       struct esc_master_key base, const struct esc_kms_key *key,
				       const struct esc_provider_setup *setup) {
	struct esc_kms_master_key *self = ESC_NEW(&keyring->arena, struct esc_kms_master_key, 1);
	if (!self)
		return NULL;
	*self = (struct esc_kms_master_key){ .master_key = base,
					     .key = *key,
					     .setup = *setup,
					     .peer = { .ca_file = key->ca_file,
						       .reply_bytes_max = BYTES_MAX } };
	self->master_key.id = esc_arena_printf(&keyring->arena, "%s:%s", base.kind, key->name).ptr;
	self->master_key.lifetime = key->lifetime;
	self->setup.peer = &self->peer;
	esc_master_keyring_add(keyring, &self->master_key);
	return self;
}

struct esc_invocation esc_kms_invocation(const struct esc_master_key *master_key,
					 struct esc_arena *arena) {
	return (struct esc_invocation){ .setup = &esc_kms_of(master_key)->setup,
					.deadline = { esc_clock_monotonic() + CALL_TIMEOUT },
					.arena = arena };
}

int esc_kms_fail(const struct esc_master_key *master_key, int rc, const struct esc_err *cause,
		 struct esc_err *err) {
	if (rc == ESC_OUTAGE)
		return esc_fail(err, rc, "the service of the master key %s is unavailable: %s",
				ESC_QUOTE_TEXT(master_key->id), cause->msg);
	return esc_fail(err, -ENOKEY, "cannot use the master key %s: %s",
			ESC_QUOTE_TEXT(master_key->id), cause->msg);
}

int esc_kms_read_secret(const char *path, const char *default_name, struct esc_arena *arena,
			struct esc_str *ret, struct esc_err *err) {
	const char *home = esc_variable("HOME");
	if (!path && !home)
		return esc_fail(err, -ENOENT, "HOME is not set");
	if (!path)
		path = esc_arena_printf(arena, "%s/%s", home, default_name).ptr;
	int rc = esc_credential_read(path, BYTES_MAX, arena, ret, err);
	if (rc < 0)
		return esc_fail(err, rc, "cannot read %s", ESC_QUOTE_TEXT(path));
	return ret->len ? 0 : esc_fail(err, -ENODATA, "%s is empty", ESC_QUOTE_TEXT(path));
}

const struct esc_value *esc_kms_encode_key(struct esc_arena *arena, const struct esc_key *key) {
	return esc_secret_string(arena, esc_base64_encode(arena, esc_key_bytes(key)));
}

int esc_kms_decode_key(const struct esc_value *reply, const char *path, struct esc_key *ret,
		       struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_str bytes;
	return esc_base64_decode(&arena, esc_field_text(reply, path), &bytes) &&
			       esc_key_from(bytes, ret)
		       ? 0
		       : esc_fail(err, -EPROTO, "the reply has no key in %s", path);
}
