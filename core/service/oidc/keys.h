/* Listing, publishing and rotating the OIDC issuers' keys. For the store's owner, and audited. */
#pragma once

#include "core/service/oidc/keyring.h"

/* What the world may know of both issuers: it holds no private key. */
struct esc_issuers {
	struct esc_issuer_keys {
		struct esc_str url;
		struct esc_signing_key *keys; /* oldest first */
		size_t count;
	} of[ESC_ISSUER_COUNT];
	bool has_url; /* one is configured */
};

ESC_DECLARE_OP(esc_oidc_keys_op, struct esc_none, struct esc_issuers);

/* The same for anyone, and not audited: what a server publishes. */
int esc_oidc_public(struct esc_service *service, struct esc_arena *arena, struct esc_issuers *ret,
		    struct esc_err *err);

/* Publishing takes two operations, so that a next key is always one that has been published. The
 * first gives the keys with a signing key and a next one for each issuer. It keeps those that are
 * new as drafts, which nothing uses. */
ESC_DECLARE_OP(esc_prepare_oidc_op, struct esc_none, struct esc_issuers);
/* The second takes the keys that the caller has published, and puts the drafts to use. -ESTALE if
 * the store's keys have changed in between; start again. */
ESC_DECLARE_OP(esc_publish_oidc_op, struct esc_issuers, struct esc_none);

enum esc_oidc_rotation {
	ESC_OIDC_WHEN_READY, /* only to a key that relying parties have had time to fetch */
	ESC_OIDC_FORCE,
	ESC_OIDC_REVOKE, /* drops every key, and ends all leases, which may hold their tokens */
};

/* The next key of each issuer starts to sign, and the one that did retires. */
ESC_DECLARE_OP(esc_rotate_oidc_op, enum esc_oidc_rotation, struct esc_none);

/* Both follow the issuer's URL. */
#define ESC_WELL_KNOWN "/.well-known"
#define ESC_DISCOVERY_PATH ESC_WELL_KNOWN "/openid-configuration"
#define ESC_JWKS_PATH ESC_WELL_KNOWN "/jwks"

void esc_discovery_write(struct esc_buf *buf, const struct esc_issuer_keys *issuer);
int esc_jwks_write(struct esc_buf *buf, const struct esc_issuer_keys *issuer, struct esc_err *err);
void esc_pem_write(struct esc_buf *buf, const struct esc_issuer_keys *issuer);
