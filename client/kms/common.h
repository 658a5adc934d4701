/* What the key services share: their kind of master key, errors and credentials. Results live in
 * the arena that is passed. Any thread may call. */
#pragma once

#include "client/http/http.h"
#include "client/kms/kms.h"

struct esc_kms_master_key {
	struct esc_master_key master_key;
	struct esc_kms_key key;
	struct esc_provider_setup setup;
	struct esc_peer peer;
};

static inline const struct esc_kms_master_key *esc_kms_of(const struct esc_master_key *master_key) {
	return (const struct esc_kms_master_key *)master_key;
}

/* Adds a key to the keyring. `base` gives its operations, kind and location. */
struct esc_kms_master_key *esc_kms_add(struct esc_master_keyring *keyring,
				       struct esc_master_key base, const struct esc_kms_key *key,
				       const struct esc_provider_setup *setup);
/* What the providers' functions need in order to call the service. */
struct esc_invocation esc_kms_invocation(const struct esc_master_key *master_key,
					 struct esc_arena *arena);
/* Adds the key's name to the error, and turns any failure but an outage into -ENOKEY. */
int esc_kms_fail(const struct esc_master_key *master_key, int rc, const struct esc_err *cause,
		 struct esc_err *err);

/* Reads `path` or, if that is NULL, `default_name` in the home directory. */
int esc_kms_read_secret(const char *path, const char *default_name, struct esc_arena *arena,
			struct esc_str *ret, struct esc_err *err);
/* Convert a key to base64 for a request, and back from a reply. */
const struct esc_value *esc_kms_encode_key(struct esc_arena *arena, const struct esc_key *key);
int esc_kms_decode_key(const struct esc_value *reply, const char *path, struct esc_key *ret,
		       struct esc_err *err);

/* aws_login.c: chooses the credentials for a master key in AWS KMS. */

/* Finds credentials, in the form that aws-login gives. The instance's role is used only if a
 * profile or a variable asks for it, so that a host with no credentials calls no metadata
 * service. */
int esc_aws_find_login(const struct esc_kms_master_key *key, struct esc_arena *arena,
		       const struct esc_value **ret, struct esc_err *err);
/* The region of the key's profile in AWS's config file, or NULL. */
const char *esc_aws_profile_region(const struct esc_kms_key *key, struct esc_arena *arena);
