/* Chooses the credentials for a master key in AWS KMS. */
#pragma once

#include "client/kms/remote.h"

/* A login as aws-login gives it. The instance's role is used only where a profile or a variable
 * asks for it, so that a host with no credentials calls no metadata service. */
int esc_aws_find_login(const struct esc_remote_key *key, struct esc_arena *arena,
		       const struct esc_value **ret, struct esc_err *err);
/* The region of the key's profile in AWS's config file, or NULL. */
const char *esc_aws_profile_region(const struct esc_kms_key *key, struct esc_arena *arena);
