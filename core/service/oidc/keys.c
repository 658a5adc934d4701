#include "core/service/oidc/keys.h"

#include "core/service/audit/audit.h"
#include "core/service/env/env.h"
#include "core/service/env/open.h"
#include "core/service/runtime/state.h"

#define NOTICE (3600 * ESC_SECOND)

static const struct esc_name top;

static int read_rings(struct esc_service *service, struct esc_arena *arena,
		      struct esc_keyring ret[ESC_ISSUER_COUNT], struct esc_err *err) {
	int rc = 0;
	for (enum esc_issuer i = 0; rc == 0 && i < ESC_ISSUER_COUNT; i++)
		rc = esc_keyring_read(service, i, arena, &ret[i], err);
	return rc;
}

static int read_to_change(const struct esc_transaction *transaction,
			  struct esc_keyring ret[ESC_ISSUER_COUNT], struct esc_err *err) {
	int rc = esc_authz_store(transaction->service, transaction->caller, err);
	return rc != 0 ? rc : read_rings(transaction->service, transaction->arena, ret, err);
}

static int describe(const struct esc_service *service, const struct esc_keyring *rings,
		    struct esc_arena *arena, struct esc_issuers *ret, struct esc_err *err) {
	*ret = (struct esc_issuers){ .has_url = service->issuer };
	for (enum esc_issuer i = 0; i < ESC_ISSUER_COUNT; i++) {
		ret->of[i].url = esc_issuer_url(service, i, arena);
		for (size_t k = 0; k < rings[i].count; k++) {
			struct esc_signing_key key = rings[i].keys[k];
			key.rsa = (struct esc_rsa_key){ .public_der = esc_arena_copy(
								arena, key.rsa.public_der) };
			ESC_APPEND(arena, ret->of[i].keys, ret->of[i].count, key);
		}
	}
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

/* The audit record names the keys that sign from now on. */
static void store_rings(struct esc_transaction *transaction, const struct esc_keyring *rings) {
	ESC_BUF(signers);
	for (enum esc_issuer i = 0; i < ESC_ISSUER_COUNT; i++) {
		esc_keyring_store(&rings[i], transaction);
		esc_buf_puts(&signers, i ? "," : "");
		esc_buf_add(&signers,
			    esc_signing_key_id(esc_keyring_find(&rings[i], ESC_KEY_SIGNING),
					       transaction->arena));
	}
	esc_transaction_audit(
		transaction, transaction->record,
		(struct esc_event){ .detail = esc_buf_keep(&signers, transaction->arena) });
}

int esc_oidc_list(struct esc_service *service, const struct esc_caller *caller,
		  struct esc_arena *arena, struct esc_issuers *ret, struct esc_err *err) {
	int rc = esc_authz_store(service, caller, err);
	if (rc == 0)
		rc = esc_oidc_public(service, arena, ret, err);
	struct esc_event event = esc_event_of(caller, "oidc-list", ESC_STR(""), rc);
	return esc_audit_outcome(service, caller, &event, rc, err);
}

int esc_oidc_public(struct esc_service *service, struct esc_arena *arena, struct esc_issuers *ret,
		    struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_keyring rings[ESC_ISSUER_COUNT];
	int rc = read_rings(service, &scratch, rings, err);
	return rc != 0 ? rc : describe(service, rings, arena, ret, err);
}

struct publishing {
	esc_oidc_publisher *publisher;
	void *context;
};

static int plan_publish(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct publishing *publishing = context;
	struct esc_arena *arena = transaction->arena;
	struct esc_keyring rings[ESC_ISSUER_COUNT];
	struct esc_issuers issuers;
	int rc = read_to_change(transaction, rings, err);
	for (enum esc_issuer i = 0; rc >= 0 && i < ESC_ISSUER_COUNT; i++) {
		rc = esc_keyring_fill(&rings[i], ESC_KEY_SIGNING, arena, err);
		if (rc >= 0)
			rc = esc_keyring_fill(&rings[i], ESC_KEY_NEXT, arena, err);
	}
	if (rc >= 0)
		rc = describe(transaction->service, rings, arena, &issuers, err);
	if (rc == 0)
		rc = publishing->publisher(publishing->context, &issuers, err);
	if (rc == 0)
		store_rings(transaction, rings);
	return rc;
}

int esc_oidc_publish(struct esc_service *service, const struct esc_caller *caller,
		     esc_oidc_publisher *publisher, void *context, struct esc_err *err) {
	return esc_transact(service, caller, &top, "oidc-publish", plan_publish,
			    &(struct publishing){ publisher, context }, err);
}

static int advance(struct esc_keyring *ring, enum esc_oidc_rotation how, int64_t now,
		   struct esc_arena *arena, struct esc_err *err) {
	if (how == ESC_OIDC_REVOKE)
		*ring = (struct esc_keyring){ .note = ring->note };
	struct esc_signing_key *signing = esc_keyring_find(ring, ESC_KEY_SIGNING),
			       *next = esc_keyring_find(ring, ESC_KEY_NEXT);
	if (how == ESC_OIDC_WHEN_READY && !next)
		return esc_fail(
			err, -EBUSY,
			"no next key has been published, so relying parties would refuse its "
			"tokens; run `escfs oidc publish`, or add --force");
	if (how == ESC_OIDC_WHEN_READY && now < next->since + NOTICE)
		return esc_fail(err, -EBUSY,
				"the next key was published less than an hour ago, so relying "
				"parties may not know it yet; wait, or add --force");
	if (signing)
		*signing = (struct esc_signing_key){ .role = ESC_KEY_RETIRED,
						     .since = now,
						     .rsa = signing->rsa };
	if (next)
		*next = (struct esc_signing_key){ .role = ESC_KEY_SIGNING,
						  .since = now,
						  .rsa = next->rsa };
	return esc_keyring_fill(ring, ESC_KEY_SIGNING, arena, err);
}

static int plan_rotate(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const enum esc_oidc_rotation *how = context;
	struct esc_keyring rings[ESC_ISSUER_COUNT];
	int rc = read_to_change(transaction, rings, err);
	for (enum esc_issuer i = 0; rc >= 0 && i < ESC_ISSUER_COUNT; i++)
		rc = advance(&rings[i], *how, transaction->mark.time, transaction->arena, err);
	if (rc < 0)
		return rc;
	store_rings(transaction, rings);
	return 0;
}

static int flush_all(struct esc_service *service, const struct esc_caller *caller,
		     struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_name *names;
	size_t count = 0;
	int rc = esc_env_list(service, caller, &arena, &names, &count, err);
	struct esc_err refusal = { 0 }; /* the last: an owner who is not root may meet some */
	for (size_t i = 0; rc == 0 && i < count; i++) {
		rc = esc_env_flush(service, caller, &names[i], err);
		if (rc == -EACCES)
			refusal = *err;
		if (rc == -EACCES || rc == -ENOENT) { /* the second: deleted meanwhile */
			esc_err_clear(err);
			rc = 0;
		}
	}
	if (rc == 0 && refusal.msg[0])
		rc = esc_fail(err, -EACCES, "%s", refusal.msg);
	return rc < 0 ? esc_fail(err, rc, "the keys were replaced, but mounts may serve old tokens")
		      : 0;
}

int esc_oidc_rotate(struct esc_service *service, const struct esc_caller *caller,
		    enum esc_oidc_rotation how, struct esc_err *err) {
	bool revokes = how == ESC_OIDC_REVOKE;
	int rc = esc_transact(service, caller, &top, revokes ? "oidc-revoke" : "oidc-rotate",
			      plan_rotate, &how, err);
	return rc == 0 && revokes ? flush_all(service, caller, err) : rc;
}
