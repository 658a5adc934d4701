/* What the key services have in common. */
#pragma once

#include "client/http/http.h"
#include "client/kms/kms.h"

struct esc_remote_key {
	struct esc_master_key wrapper;
	struct esc_kms_key key;
	struct esc_provider_setup setup;
	struct esc_peer peer;
};

static inline const struct esc_remote_key *esc_remote_of(const struct esc_master_key *wrapper) {
	return (const struct esc_remote_key *)wrapper;
}

/* The model gives the operations, the kind and the whereabouts. */
struct esc_remote_key *esc_remote_add(struct esc_master_keyring *ring, struct esc_master_key model,
				      const struct esc_kms_key *key,
				      const struct esc_provider_setup *setup);
/* What the providers' functions need in order to call the service. */
struct esc_invocation esc_remote_call(const struct esc_master_key *wrapper,
				      struct esc_arena *arena);
/* Names the key, and makes any failure but an outage -ENOKEY. */
int esc_remote_fail(const struct esc_master_key *wrapper, int rc, const struct esc_err *cause,
		    struct esc_err *err);

/* The file that is named, or else the usual one in the home directory. */
int esc_remote_read_secret(const char *path, const char *usual, struct esc_arena *arena,
			   struct esc_str *ret, struct esc_err *err);
/* A key in base64, to send and from a reply. */
const struct esc_value *esc_remote_encode(struct esc_arena *arena, const struct esc_key *key);
int esc_remote_decode(const struct esc_value *reply, const char *path, struct esc_key *ret,
		      struct esc_err *err);

/* aws_login.c: chooses the credentials for a master key in AWS KMS. */

/* A login as aws-login gives it. The instance's role is used only where a profile or a variable
 * asks for it, so that a host with no credentials calls no metadata service. */
int esc_aws_find_login(const struct esc_remote_key *key, struct esc_arena *arena,
		       const struct esc_value **ret, struct esc_err *err);
/* The region of the key's profile in AWS's config file, or NULL. */
const char *esc_aws_profile_region(const struct esc_kms_key *key, struct esc_arena *arena);
