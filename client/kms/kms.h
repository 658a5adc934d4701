/* Master keys that never leave a key service: Vault's transit engine, and AWS KMS. Credentials are
 * read anew for each call. A key belongs to its keyring, and threads may share it. */
#pragma once

#include "client/providers/table.h"
#include "core/keys/master.h"

#define ESC_KIND_VAULT "vault"
#define ESC_KIND_AWS "aws_kms"

/* Only the name and the lifetime are required. */
struct esc_kms_key {
	const char *name; /* MOUNT/KEY; or an id, an alias or an ARN */
	int64_t lifetime;
	const char *address, *ca_file;
	const char *secret_file; /* Vault's token, or AWS's shared credentials */
	const char *namespace;   /* Vault */
	const char *region, *profile;
};

/* These send no request. The strings in `key` must outlive the keyring. They return NULL if its
 * arena is exhausted. */
const struct esc_master_key *esc_kms_add_vault(struct esc_master_keyring *keyring,
					       const struct esc_kms_key *key,
					       const struct esc_provider_setup *setup);
const struct esc_master_key *esc_kms_add_aws(struct esc_master_keyring *keyring,
					     const struct esc_kms_key *key,
					     const struct esc_provider_setup *setup);
