/* A keyring is stored with a line for each key: ROLE SECONDS PUBLIC PRIVATE, the last two in
 * base64. */
#include "core/service/oidc/keyring.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/base/digest.h"
#include "core/base/encoding.h"

/* No name in this domain resolves, so nobody else can publish keys for it. */
#define DEFAULT_ISSUER "https://escfs.invalid/oidc"
/* Twice a token's life, to allow for clocks and for the grace that relying parties give. */
#define RETIREMENT (2 * ESC_TOKEN_LIFETIME_MAX)

const char *esc_issuer_suffix(enum esc_issuer issuer) {
	return issuer == ESC_ISSUER_V2 ? "/v2" : "";
}

struct esc_str esc_issuer_url(const struct esc_service *service, enum esc_issuer issuer,
			      struct esc_arena *arena) {
	return esc_arena_printf(arena, "%s%s", service->issuer ? service->issuer : DEFAULT_ISSUER,
				esc_issuer_suffix(issuer));
}

const char *esc_key_role_name(enum esc_key_role role) {
	static const char *const names[] = { "next", "signing", "retired" };
	return names[role];
}

struct esc_str esc_signing_key_id(const struct esc_signing_key *key, struct esc_arena *arena) {
	struct esc_digest digest = esc_digest_of(key->rsa.public_der);
	char text[2 * sizeof(digest) + 1];
	esc_hex(digest.bytes, sizeof(digest.bytes), text);
	return esc_arena_copy(arena, esc_str_of(text));
}

static bool decode(struct esc_str line, struct esc_arena *arena, struct esc_signing_key *key) {
	struct esc_str role, since, public_text;
	uint32_t seconds;
	if (!esc_str_cut(line, ' ', &role, &line) || !esc_str_cut(line, ' ', &since, &line) ||
	    !esc_str_cut(line, ' ', &public_text, &line) || !esc_str_to_u32(since, &seconds))
		return false;
	*key = (struct esc_signing_key){ .since = seconds * ESC_SECOND };
	while (key->role < ESC_KEY_ROLE_COUNT && !esc_str_is(role, esc_key_role_name(key->role)))
		key->role++;
	return key->role < ESC_KEY_ROLE_COUNT &&
	       esc_base64_decode(arena, public_text, &key->rsa.public_der) &&
	       esc_base64_decode(arena, line, &key->rsa.private_der);
}

static int read_item(struct esc_service *service, const char *name, struct esc_arena *arena,
		     struct esc_keyring *ret, struct esc_err *err) {
	*ret = (struct esc_keyring){ 0 };
	int rc = ESC_REPO_CALL(service, metadata, NULL, esc_str_of(name), arena, &ret->metadata,
			       err);
	for (struct esc_str line, rest = ret->metadata.value; rc == 0 && rest.len;) {
		struct esc_signing_key key;
		esc_str_cut(rest, '\n', &line, &rest);
		if (!decode(line, arena, &key))
			return esc_fail(err, -EIO, "cannot read the store's OIDC keys");
		if (key.role != ESC_KEY_RETIRED || esc_clock_wall() < key.since + RETIREMENT)
			ESC_APPEND(arena, ret->keys, ret->count, key);
	}
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}

int esc_keyring_read(struct esc_service *service, enum esc_issuer issuer, struct esc_arena *arena,
		     struct esc_keyring *ret, struct esc_err *err) {
	return read_item(service, issuer == ESC_ISSUER_V2 ? "oidc/v2" : "oidc/v1", arena, ret, err);
}

int esc_keyring_read_drafts(struct esc_service *service, enum esc_issuer issuer,
			    struct esc_arena *arena, struct esc_keyring *ret, struct esc_err *err) {
	return read_item(service, issuer == ESC_ISSUER_V2 ? "oidc/v2-drafts" : "oidc/v1-drafts",
			 arena, ret, err);
}

struct esc_signing_key *esc_keyring_find(const struct esc_keyring *ring, enum esc_key_role role) {
	for (size_t i = 0; i < ring->count; i++)
		if (ring->keys[i].role == role)
			return &ring->keys[i];
	return NULL;
}

int esc_keyring_fill(struct esc_keyring *ring, enum esc_key_role role, struct esc_arena *arena,
		     struct esc_err *err) {
	if (esc_keyring_find(ring, role))
		return 0;
	struct esc_signing_key key = { .role = role, .since = esc_clock_wall() };
	int rc = esc_rsa_generate(arena, &key.rsa, err);
	if (rc < 0)
		return rc;
	ESC_APPEND(arena, ring->keys, ring->count, key);
	return arena->exhausted ? esc_fail_memory(err) : 1;
}

void esc_keyring_store(const struct esc_keyring *ring, struct esc_transaction *transaction) {
	struct esc_arena *arena = transaction->arena;
	ESC_BUF(text);
	for (size_t i = 0; i < ring->count; i++) {
		const struct esc_signing_key *key = &ring->keys[i];
		esc_buf_printf(&text, "%s %" PRId64 " ", esc_key_role_name(key->role),
			       key->since / ESC_SECOND);
		esc_buf_add(&text, esc_base64_encode(arena, key->rsa.public_der));
		esc_buf_putc(&text, ' ');
		if (key->role != ESC_KEY_RETIRED)
			esc_buf_add(&text, esc_base64_encode(arena, key->rsa.private_der));
		esc_buf_putc(&text, '\n');
	}
	struct esc_metadata_item metadata = ring->metadata;
	metadata.value = esc_buf_to_arena(&text, arena);
	esc_transaction_put_metadata(transaction, NULL, metadata);
}

static int plan_first_key(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const enum esc_issuer *issuer = context;
	struct esc_keyring ring;
	int rc = esc_keyring_read(transaction->service, *issuer, transaction->arena, &ring, err);
	if (rc == 0)
		rc = esc_keyring_fill(&ring, ESC_KEY_SIGNING, transaction->arena, err);
	if (rc <= 0)
		return rc;
	esc_keyring_store(&ring, transaction);
	esc_transaction_audit(transaction, transaction->record,
			      (struct esc_event){ .detail = ring.metadata.name });
	return 0;
}

int esc_keyring_signer(struct esc_service *service, enum esc_issuer issuer, struct esc_arena *arena,
		       struct esc_signing_key *ret, struct esc_err *err) {
	struct esc_keyring ring;
	int rc = esc_keyring_read(service, issuer, arena, &ring, err);
	if (rc == 0 && !ring.metadata.version) {
		const struct esc_caller self = { .uid = geteuid(),
						 .gid = getegid(),
						 .pid = getpid() };
		rc = esc_transact(service, &self, &(struct esc_name){ 0 }, "oidc-create",
				  plan_first_key, &issuer, err);
		if (rc == 0)
			rc = esc_keyring_read(service, issuer, arena, &ring, err);
	}
	if (rc != 0)
		return rc;
	const struct esc_signing_key *key = esc_keyring_find(&ring, ESC_KEY_SIGNING);
	if (!key)
		return esc_fail(err, -EIO, "the store has lost its OIDC signing key");
	*ret = *key;
	return 0;
}
