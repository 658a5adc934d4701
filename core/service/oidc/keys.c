#include "core/service/oidc/keys.h"

#include "core/service/audit/audit.h"
#include "core/service/env/browse.h"
#include "core/service/env/env.h"

#define PUBLICATION_DELAY (3600 * ESC_SECOND)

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
		(struct esc_event){ .detail = esc_buf_to_arena(&signers, transaction->arena) });
}

static int list_keys(struct esc_request *request, const struct esc_none *args,
		     struct esc_issuers *result) {
	(void)args;
	int rc = esc_authz_store(request->service, request->caller, request->err);
	if (rc == 0)
		rc = esc_oidc_public(request->service, request->arena, result, request->err);
	struct esc_event event = esc_event_of(request->caller, "oidc-list", ESC_STR(""), rc);
	return esc_audit_outcome(request->service, request->caller, &event, rc, request->err);
}

static void code_public_key(struct esc_codec *outer, const char *key, struct esc_signing_key *it) {
	const char *roles[ESC_KEY_ROLE_COUNT + 1] = { 0 };
	for (enum esc_key_role role = 0; role < ESC_KEY_ROLE_COUNT; role++)
		roles[role] = esc_key_role_name(role);
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODEC_SET(&codec, it->role, esc_code_choice(&codec, "role", it->role, roles));
	ESC_CODE_TIME(&codec, "since", it->since);
	esc_code_bytes(&codec, "der", &it->rsa.public_der);
}

static void code_issuer(struct esc_codec *outer, const char *key, struct esc_issuer_keys *issuer) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_bytes(&codec, "url", &issuer->url);
	ESC_CODE_LIST(&codec, "keys", issuer->keys, issuer->count, code_public_key);
}

static void code_issuers(struct esc_codec *outer, struct esc_issuers *issuers) {
	ESC_CODEC_GROUP(codec, outer, "issuers");
	esc_code_flag(&codec, "has_url", &issuers->has_url);
	code_issuer(&codec, "v1", &issuers->of[ESC_ISSUER_V1]);
	code_issuer(&codec, "v2", &issuers->of[ESC_ISSUER_V2]);
}

static void code_keys(struct esc_codec *codec, const struct esc_none *args,
		      struct esc_issuers *result) {
	(void)args;
	code_issuers(codec, result);
}

ESC_DEFINE_OP(esc_oidc_keys_op, "oidc-keys", ESC_OP_IDEMPOTENT, list_keys, esc_code_no_args,
	      code_keys);

int esc_oidc_public(struct esc_service *service, struct esc_arena *arena, struct esc_issuers *ret,
		    struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_keyring rings[ESC_ISSUER_COUNT];
	int rc = read_rings(service, &scratch, rings, err);
	return rc != 0 ? rc : describe(service, rings, arena, ret, err);
}

/* The roles that a publication fills. */
static const enum esc_key_role live_roles[] = { ESC_KEY_SIGNING, ESC_KEY_NEXT };

/* Gives the ring the drafts for the roles that it lacks. Returns whether it now has them all. */
static bool take_drafts(struct esc_transaction *transaction, struct esc_keyring *ring,
			const struct esc_keyring *drafts) {
	for (size_t i = 0; i < ESC_COUNT(live_roles); i++) {
		const struct esc_signing_key *draft = esc_keyring_find(drafts, live_roles[i]);
		if (esc_keyring_find(ring, live_roles[i]))
			continue;
		if (!draft)
			return false;
		ESC_APPEND(transaction->arena, ring->keys, ring->count,
			   (struct esc_signing_key){ .role = draft->role,
						     .since = transaction->stamp.time,
						     .rsa = draft->rsa });
	}
	return true;
}

static int remove_drafts(struct esc_transaction *transaction, enum esc_issuer issuer,
			 struct esc_keyring *ret, struct esc_err *err) {
	int rc =
		esc_keyring_read_drafts(transaction->service, issuer, transaction->arena, ret, err);
	if (rc == 0 && ret->metadata.version)
		esc_transaction_remove_metadata(transaction, NULL, ret->metadata);
	return rc;
}

static int make_drafts(struct esc_transaction *transaction, enum esc_issuer issuer,
		       struct esc_keyring *ring, struct esc_err *err) {
	struct esc_keyring drafts;
	int rc = esc_keyring_read_drafts(transaction->service, issuer, transaction->arena, &drafts,
					 err);
	size_t stored = drafts.count;
	for (size_t i = 0; rc >= 0 && i < ESC_COUNT(live_roles); i++)
		if (!esc_keyring_find(ring, live_roles[i]))
			rc = esc_keyring_fill(&drafts, live_roles[i], transaction->arena, err);
	if (rc < 0)
		return rc;
	if (drafts.count > stored)
		esc_keyring_store(&drafts, transaction);
	take_drafts(transaction, ring, &drafts);
	return 0;
}

struct prepare_output {
	struct esc_arena *arena;
	struct esc_issuers *result;
};

static int plan_prepare(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct prepare_output *prepare_output = context;
	struct esc_keyring rings[ESC_ISSUER_COUNT];
	int rc = read_to_change(transaction, rings, err);
	for (enum esc_issuer i = 0; rc == 0 && i < ESC_ISSUER_COUNT; i++)
		rc = make_drafts(transaction, i, &rings[i], err);
	return rc != 0 ? rc
		       : describe(transaction->service, rings, prepare_output->arena,
				  prepare_output->result, err);
}

static int prepare(struct esc_request *request, const struct esc_none *args,
		   struct esc_issuers *result) {
	(void)args;
	return esc_request_transact(request, &top, "oidc-publish", plan_prepare,
				    &(struct prepare_output){ request->arena, result });
}

ESC_DEFINE_OP(esc_prepare_oidc_op, "prepare-oidc", ESC_OP_MUTATES | ESC_OP_IDEMPOTENT | ESC_OP_SLOW,
	      prepare, esc_code_no_args, code_keys);

static bool was_published(const struct esc_keyring *ring, const struct esc_issuer_keys *published) {
	size_t found = 0;
	for (size_t i = 0; i < ring->count; i++)
		for (size_t k = 0; found == i && k < published->count; k++)
			found += esc_str_eq(ring->keys[i].rsa.public_der,
					    published->keys[k].rsa.public_der);
	return found == ring->count;
}

static int plan_publish(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_issuers *published = context;
	struct esc_keyring rings[ESC_ISSUER_COUNT], drafts;
	int rc = read_to_change(transaction, rings, err);
	for (enum esc_issuer i = 0; rc == 0 && i < ESC_ISSUER_COUNT; i++) {
		rc = remove_drafts(transaction, i, &drafts, err);
		if (rc == 0 && !(take_drafts(transaction, &rings[i], &drafts) &&
				 was_published(&rings[i], &published->of[i])))
			return esc_fail(
				err, -ESTALE,
				"the keys changed while they were being published; publish again");
	}
	if (rc == 0)
		store_rings(transaction, rings);
	return rc;
}

ESC_DEFINE_TRANSACTION(esc_publish_oidc_op, "publish-oidc", 0, "oidc-publish", plan_publish,
		       code_issuers);

static int advance(struct esc_keyring *ring, enum esc_oidc_rotation how, int64_t now,
		   struct esc_arena *arena, struct esc_err *err) {
	if (how == ESC_OIDC_REVOKE)
		*ring = (struct esc_keyring){ .metadata = ring->metadata };
	struct esc_signing_key *signing = esc_keyring_find(ring, ESC_KEY_SIGNING),
			       *next = esc_keyring_find(ring, ESC_KEY_NEXT);
	if (how == ESC_OIDC_WHEN_READY && !next)
		return esc_fail(
			err, -EBUSY,
			"no next key has been published, so relying parties would refuse its "
			"tokens; run `escfs oidc publish`, or add --force");
	if (how == ESC_OIDC_WHEN_READY && now < next->since + PUBLICATION_DELAY)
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
		rc = advance(&rings[i], *how, transaction->stamp.time, transaction->arena, err);
	for (enum esc_issuer i = 0; rc >= 0 && *how == ESC_OIDC_REVOKE && i < ESC_ISSUER_COUNT; i++)
		rc = remove_drafts(transaction, i, &(struct esc_keyring){ 0 }, err);
	if (rc < 0)
		return rc;
	store_rings(transaction, rings);
	return 0;
}

static int flush_all(struct esc_request *request) {
	struct esc_err *err = request->err;
	struct esc_env_list names;
	int rc = ESC_RUN(request, esc_list_op, NULL, &names);
	struct esc_err refusal = { 0 }; /* the last: an owner who is not root may meet some */
	for (size_t i = 0; rc == 0 && i < names.count; i++) {
		rc = ESC_RUN(request, esc_flush_op, &names.items[i], NULL);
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

static int rotate(struct esc_request *request, const enum esc_oidc_rotation *how) {
	bool revokes = *how == ESC_OIDC_REVOKE;
	int rc = esc_request_transact(request, &top, revokes ? "oidc-revoke" : "oidc-rotate",
				      plan_rotate, how);
	return rc == 0 && revokes ? flush_all(request) : rc;
}

static void code_how(struct esc_codec *codec, enum esc_oidc_rotation *how) {
	static const char *const hows[] = { "when-ready", "force", "revoke", NULL };
	ESC_CODE_CHOICE(codec, "how", *how, hows);
}

ESC_DEFINE_CHANGE(esc_rotate_oidc_op, "rotate-oidc", ESC_OP_SLOW, rotate, code_how);
