#include "core/service/oidc/token.h"

#include <inttypes.h>

#include "core/base/uuid.h"

#define CLAIM_PREFIX "https://pulumi.com/"
/* Relying parties refuse a token from their future, and this host's clock may be fast. */
#define BACKDATING_SECONDS 60

static void add(struct esc_buf *claims, const char *name, struct esc_str text) {
	esc_buf_printf(claims, "\"%s\":", name);
	esc_json_write_string(claims, text);
	esc_buf_putc(claims, ',');
}

static void add_text(struct esc_buf *claims, const char *name, const char *text) {
	add(claims, name, esc_str_of(text));
}

/* A mount's token is for all of its readers, so it must not pass for one of the mounting user's. */
static void add_user(struct esc_buf *claims, const char *name, const struct esc_invocation *call) {
	struct esc_str login = esc_subject_context(call, "pulumi.user.login");
	add(claims, name,
	    esc_arena_printf(call->arena, "%s%.*s", call->is_shared ? "mount:" : "", (int)login.len,
			     login.ptr));
}

static int add_jti(struct esc_buf *claims, struct esc_arena *arena, struct esc_err *err) {
	const char *id = "";
	int rc = esc_uuid_random(arena, &id, err);
	add_text(claims, "jti", id);
	return rc;
}

static int check_origin(const struct esc_invocation *call, struct esc_err *err) {
	if (!call->service || call->declarer.name.level != ESC_ENV ||
	    call->root.name.level != ESC_ENV)
		return esc_fail(
			err, -EPERM,
			"only a saved environment gets an OIDC token, whose subject names it");
	/* Its lease would serve one caller's claims to another. */
	if (!call->provider->takes_context)
		return esc_fail(err, -EINVAL, "it takes no context, so it gets no OIDC token");
	return 0;
}

/* Completes the claims with the issuer and the times. */
static int sign(const struct esc_invocation *call, enum esc_issuer issuer, struct esc_buf *claims,
		int64_t lifetime, struct esc_jwt *ret, struct esc_err *err) {
	struct esc_arena *arena = call->arena;
	ESC_ARENA(scratch); /* the call's arena would keep the private key for longer */
	struct esc_signing_key key;
	int rc = esc_keyring_signer(call->service, issuer, &scratch, &key, err);
	if (rc != 0)
		return rc;
	int64_t now = esc_clock_wall() / ESC_SECOND;
	int64_t issued = now - BACKDATING_SECONDS;
	int64_t expires = now + ESC_MIN(lifetime, ESC_TOKEN_LIFETIME_MAX) / ESC_SECOND;
	add(claims, "iss", esc_issuer_url(call->service, issuer, &scratch));
	struct esc_str header = esc_jose_encode(
		&scratch,
		esc_arena_printf(&scratch, "{\"alg\":\"RS256\",\"typ\":\"JWT\",\"kid\":\"%s\"}",
				 esc_signing_key_id(&key, &scratch).ptr));
	struct esc_str payload = esc_jose_encode(
		&scratch,
		esc_arena_printf(&scratch,
				 "{%s\"iat\":%" PRId64 ",\"nbf\":%" PRId64 ",\"exp\":%" PRId64 "}",
				 esc_buf_to_arena(claims, &scratch).ptr, issued, issued, expires));
	struct esc_str signature,
		message = esc_arena_printf(&scratch, "%.*s.%.*s", (int)header.len, header.ptr,
					   (int)payload.len, payload.ptr);
	rc = esc_rsa_sign(&key.rsa, message, &scratch, &signature, err);
	if (rc < 0)
		return rc;
	signature = esc_jose_encode(&scratch, signature);
	*ret = (struct esc_jwt){ esc_arena_printf(arena, "%s.%.*s", message.ptr, (int)signature.len,
						  signature.ptr),
				 expires * ESC_SECOND };
	return scratch.exhausted || arena->exhausted ? esc_fail_memory(err) : 0;
}

static struct esc_str audience_of(const struct esc_invocation *call,
				  const struct esc_token_request *request, const char *org) {
	if (request->audience.len)
		return request->audience;
	bool in_default = !strchr(esc_subject_environment(&call->declarer.name), '/');
	return request->audience_prefix && !in_default
		       ? esc_arena_printf(call->arena, "%s:%s", request->audience_prefix, org)
		       : esc_str_of(org);
}

int esc_token_for_login(const struct esc_invocation *call, const struct esc_token_request *request,
			struct esc_jwt *ret, struct esc_err *err) {
	struct esc_str subject;
	int rc = check_origin(call, err);
	if (rc == 0)
		rc = esc_subject_make(call, request->subject_attributes, &subject, err);
	if (rc != 0)
		return rc;
	struct esc_name org = esc_name_ancestor(&call->declarer.name, ESC_ORG);
	const char *declarer = esc_subject_environment(&call->declarer.name);
	ESC_BUF(claims);
	add(&claims, "sub", subject);
	add(&claims, "aud", audience_of(call, request, org.text));
	add_text(&claims, "org", org.text);
	add_text(&claims, "env", declarer);
	add_text(&claims, "current_env", declarer);
	add_text(&claims, "root_env", esc_subject_environment(&call->root.name));
	add_user(&claims, "trigger_user", call);
	if (request->body_hash.len) {
		add(&claims, "body_hash", request->body_hash);
		rc = add_jti(&claims, call->arena, err);
	}
	return rc < 0 ? rc : sign(call, ESC_ISSUER_V1, &claims, ESC_TOKEN_LIFETIME_MAX, ret, err);
}

int esc_token_for_audience(const struct esc_invocation *call, struct esc_str audience,
			   int64_t lifetime, struct esc_jwt *ret, struct esc_err *err) {
	int rc = check_origin(call, err);
	if (rc < 0)
		return rc;
	struct esc_name name = esc_name_ancestor(&call->declarer.name, ESC_ORG);
	ESC_HELD(held);
	rc = esc_catalog_record(call->service, &name, ESC_BLOCKING, &held, err);
	if (rc == 0)
		rc = esc_record_must_exist(held->content, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	const char *org = esc_uuid_of(record->id.bytes, call->arena).ptr;
	const char *declarer = esc_uuid_of(call->declarer.id.bytes, call->arena).ptr;
	ESC_BUF(claims);
	add(&claims, "sub", esc_arena_printf(call->arena, "pulumi:org:%s:env:%s", org, declarer));
	add(&claims, "aud", audience);
	add_text(&claims, CLAIM_PREFIX "org", name.text);
	add_text(&claims, CLAIM_PREFIX "org_id", org);
	add_text(&claims, CLAIM_PREFIX "current_env",
		 esc_name_from(&call->declarer.name, ESC_PROJECT));
	add_text(&claims, CLAIM_PREFIX "current_env_id", declarer);
	add_text(&claims, CLAIM_PREFIX "root_env", esc_name_from(&call->root.name, ESC_PROJECT));
	add(&claims, CLAIM_PREFIX "root_env_id", esc_uuid_of(call->root.id.bytes, call->arena));
	add_user(&claims, CLAIM_PREFIX "actor", call);
	rc = add_jti(&claims, call->arena, err);
	return rc < 0 ? rc : sign(call, ESC_ISSUER_V2, &claims, lifetime, ret, err);
}
