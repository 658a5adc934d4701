/* fn::open::vault-login: a token, from a JWT login or as the child of another token. */
#include <inttypes.h>

#include "client/providers/vault/api.h"
#include "core/lang/value/fields.h"
#include "core/service/oidc/token.h"

#define SCHEMA_JWT                                                                                 \
	SCHEMA_OBJECT(SCHEMA_NAMES("role"), STRING_FIELD("role"), STRING_FIELD("mount"),           \
		      SCHEMA_FIELD("subjectAttributes", ESC_SUBJECT_ATTRIBUTES_SCHEMA))
#define SCHEMA_PARENT                                                                              \
	SCHEMA_OBJECT(SCHEMA_NAMES("token"), NAME_FIELD("token"), STRING_FIELD("displayName"),     \
		      SCHEMA_FIELD("maxTtl", SCHEMA_DURATION),                                     \
		      SCHEMA_FIELD("policies", SCHEMA_LIST(SCHEMA_STRING)),                        \
		      SCHEMA_FIELD("metadata", SCHEMA_ANY_OBJECT))

static const char *validate_inputs(const struct esc_value *inputs) {
	if (!esc_has_one_of(inputs, "jwt", "token"))
		return "give exactly one of jwt and token";
	return esc_subject_validate(esc_field(inputs, "jwt.subjectAttributes"));
}

static const struct esc_value *outputs(struct esc_arena *arena, const struct esc_value *inputs,
				       const struct esc_value *token,
				       const struct esc_value *expiration) {
	return ESC_OBJECT_OF(arena, { "address", esc_field(inputs, "address") },
			     { "namespace", esc_field(inputs, "namespace") }, { "token", token },
			     { "expiration", expiration });
}

static const struct esc_value *output_shape(const struct esc_value *inputs,
					    struct esc_arena *arena) {
	return esc_keys_are_certain(inputs) ? outputs(arena, inputs, &esc_null, &esc_null) : NULL;
}

static int prepare_jwt_login(const struct esc_invocation *call, const struct esc_value *jwt,
			     struct esc_vault_request *request, struct esc_err *err) {
	const struct esc_token_request wanted = { .subject_attributes =
							  esc_field(jwt, "subjectAttributes") };
	struct esc_jwt token;
	int rc = esc_token_for_login(call, &wanted, &token, err);
	if (rc < 0)
		return rc;
	ESC_BUF(path);
	esc_buf_puts(&path, "auth/");
	esc_buf_add(&path, esc_field_text_or(jwt, "mount", "jwt"));
	esc_buf_puts(&path, "/login");
	request->path = esc_buf_to_arena(&path, call->arena);
	request->body = ESC_OBJECT_OF(call->arena, { "role", esc_field(jwt, "role") },
				      { "jwt", esc_secret_string(call->arena, token.text) });
	return 0;
}

static int prepare_child_token(const struct esc_invocation *call, const struct esc_value *parent,
			       struct esc_vault_request *request, struct esc_err *err) {
	struct esc_arena *arena = call->arena;
	int64_t seconds;
	int rc = esc_field_seconds(parent, "maxTtl", "2h", &seconds, err);
	if (rc < 0)
		return rc;
	const struct esc_value *ttl =
		esc_plain_string(arena, esc_arena_printf(arena, "%" PRId64 "s", seconds));
	struct esc_str name = esc_field_text_or(parent, "displayName", "pulumi");
	request->path = ESC_STR("auth/token/create");
	request->token = esc_field_text(parent, "token");
	request->body = ESC_OBJECT_OF(arena, { "display_name", esc_plain_string(arena, name) },
				      { "policies", esc_field(parent, "policies") },
				      { "meta", esc_field(parent, "metadata") }, { "ttl", ttl },
				      { "explicit_max_ttl", ttl });
	return 0;
}

/* Vault revokes a child with its parent, yet reports the life that was asked for. A parent without
 * the default policy may not look itself up, and then the child's own life is all that is known. */
static int cap_expiry_at_parent(struct esc_invocation *call, struct esc_str parent,
				struct esc_err *err) {
	const struct esc_vault_request request = { .server = call->inputs,
						   .path = ESC_STR("auth/token/lookup-self"),
						   .token = parent,
						   .may_repeat = true };
	const struct esc_value *reply;
	int64_t start = esc_clock_wall(), ends;
	int rc = esc_vault_call(call, &request, &reply, err);
	if (rc == ESC_OUTAGE)
		return rc;
	if (rc < 0)
		esc_vendor_clear_error(call, err);
	else if (esc_field_lifetime(reply, "data.ttl", start, &ends))
		call->expires = ESC_MIN(call->expires, ends);
	else if (esc_field(reply, "data.expire_time")) /* a ttl of 0 is otherwise for ever */
		return esc_fail(err, -ETIME, "the parent token is about to expire");
	return 0;
}

static int log_in(struct esc_invocation *call, struct esc_err *err) {
	const struct esc_value *jwt = esc_field(call->inputs, "jwt"), *reply;
	struct esc_vault_request request = { .server = call->inputs };
	int64_t start = esc_clock_wall();
	int rc = jwt ? prepare_jwt_login(call, jwt, &request, err)
		     : prepare_child_token(call, esc_field(call->inputs, "token"), &request, err);
	if (rc == 0)
		rc = esc_vault_call(call, &request, &reply, err);
	if (rc != 0)
		return rc;
	struct esc_str token = esc_field_text(reply, "auth.client_token");
	if (!token.len || !esc_field_lifetime(reply, "auth.lease_duration", start, &call->expires))
		return esc_fail(err, -EPROTO, "the reply lacks a token or its lease");
	rc = jwt ? 0 : cap_expiry_at_parent(call, request.token, err);
	if (rc < 0)
		return rc;
	call->value = outputs(call->arena, call->inputs, esc_secret_string(call->arena, token),
			      esc_time_string(call->arena, call->expires));
	return 0;
}

const struct esc_provider esc_vault_login = {
	.name = "vault-login",
	.inputs = SCHEMA_OBJECT(SCHEMA_NAMES("address"),
				SCHEMA_FIELD("address", SCHEMA_VAULT_ADDRESS),
				STRING_FIELD("namespace"), SCHEMA_FIELD("jwt", SCHEMA_JWT),
				SCHEMA_FIELD("token", SCHEMA_PARENT)),
	.outputs = SCHEMA_OBJECT(SCHEMA_NAMES("address", "token", "expiration"),
				 STRING_FIELD("address"), STRING_FIELD("namespace"),
				 STRING_FIELD("token"), STRING_FIELD("expiration")),
	.open = log_in,
	.validate_inputs = validate_inputs,
	.output_shape = output_shape,
	.takes_context = true,
};
