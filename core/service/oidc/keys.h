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

int esc_oidc_list(struct esc_service *service, const struct esc_caller *caller,
		  struct esc_arena *arena, struct esc_issuers *ret, struct esc_err *err);

/* The same for anyone, and not audited: what a server publishes. */
int esc_oidc_public(struct esc_service *service, struct esc_arena *arena, struct esc_issuers *ret,
		    struct esc_err *err);

/* It is called again if someone else changes the keys first. */
typedef int esc_oidc_publisher(void *context, const struct esc_issuers *issuers,
			       struct esc_err *err);

/* Gives each issuer a signing key and a next one. New keys are stored only if the publisher
 * succeeds, so a next key is always one that has been published. */
int esc_oidc_publish(struct esc_service *service, const struct esc_caller *caller,
		     esc_oidc_publisher *publisher, void *context, struct esc_err *err);

enum esc_oidc_rotation {
	ESC_OIDC_WHEN_READY, /* only to a key that relying parties have had time to fetch */
	ESC_OIDC_FORCE,
	ESC_OIDC_REVOKE, /* drops every key, and ends all leases, which may hold their tokens */
};

/* The next key of each issuer starts to sign, and the one that did retires. */
int esc_oidc_rotate(struct esc_service *service, const struct esc_caller *caller,
		    enum esc_oidc_rotation how, struct esc_err *err);
