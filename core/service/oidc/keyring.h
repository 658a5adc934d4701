/* The signing keys of an issuer, which one metadata item of the store holds. */
#pragma once

#include "core/service/oidc/rsa.h"
#include "core/service/txn/transaction.h"

#define ESC_TOKEN_LIFETIME_MAX (3600 * ESC_SECOND)

/* Each format of token has its own, so that no token of one passes for the other. */
enum esc_issuer {
	ESC_ISSUER_V1,
	ESC_ISSUER_V2,
	ESC_ISSUER_COUNT
};

enum esc_key_role {
	ESC_KEY_NEXT, /* published, so that relying parties know it before it signs */
	ESC_KEY_SIGNING,
	ESC_KEY_RETIRED, /* only its public half is left, for the tokens that it signed */
	ESC_KEY_ROLE_COUNT
};

struct esc_signing_key {
	enum esc_key_role role;
	int64_t since; /* when it took that role */
	struct esc_rsa_key rsa;
};

struct esc_keyring {
	struct esc_metadata_item metadata;
	struct esc_signing_key *keys; /* oldest first */
	size_t count;
};

/* What follows the configured URL, and the directory of its files: "" or "/v2". */
const char *esc_issuer_suffix(enum esc_issuer issuer);
struct esc_str esc_issuer_url(const struct esc_service *service, enum esc_issuer issuer,
			      struct esc_arena *arena);
const char *esc_key_role_name(enum esc_key_role role);
/* Its `kid`. */
struct esc_str esc_signing_key_id(const struct esc_signing_key *key, struct esc_arena *arena);

/* Leaves out the retired keys whose tokens have all expired. */
int esc_keyring_read(struct esc_service *service, enum esc_issuer issuer, struct esc_arena *arena,
		     struct esc_keyring *ret, struct esc_err *err);
/* The keys that were made for a publication that has not been confirmed. */
int esc_keyring_read_drafts(struct esc_service *service, enum esc_issuer issuer,
			    struct esc_arena *arena, struct esc_keyring *ret, struct esc_err *err);
/* NULL if no key has the role. */
struct esc_signing_key *esc_keyring_find(const struct esc_keyring *ring, enum esc_key_role role);
/* Makes a key for the role, and returns 1, unless there is one. */
int esc_keyring_fill(struct esc_keyring *ring, enum esc_key_role role, struct esc_arena *arena,
		     struct esc_err *err);
void esc_keyring_store(const struct esc_keyring *ring, struct esc_transaction *transaction);

/* The key that signs now, read afresh. The first use makes it. */
int esc_keyring_signer(struct esc_service *service, enum esc_issuer issuer, struct esc_arena *arena,
		       struct esc_signing_key *ret, struct esc_err *err);
