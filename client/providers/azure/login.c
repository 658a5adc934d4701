/* fn::open::azure-login. It calls nobody: whoever uses the login exchanges it for a token. */
#include "client/providers/common/schemas.h"
#include "core/lang/value/fields.h"
#include "core/service/oidc/token.h"

static const char *validate_inputs(const struct esc_value *inputs) {
	const struct esc_value *oidc = esc_field(inputs, "oidc");
	bool is_settled = esc_keys_are_certain(inputs) && (!oidc || oidc->kind == ESC_BOOL);
	if (is_settled && esc_value_is_true(oidc) == (esc_field(inputs, "clientSecret") != NULL))
		return "give either clientSecret or oidc: true";
	return esc_subject_validate(esc_field(inputs, "subjectAttributes"));
}

static const struct esc_value *login_of(const struct esc_value *inputs,
					const struct esc_value *oidc,
					const struct esc_value *expiration,
					struct esc_arena *arena) {
	return ESC_OBJECT_OF(
		arena, { "clientId", esc_field(inputs, "clientId") },
		{ "tenantId", esc_field(inputs, "tenantId") },
		{ "subscriptionId", esc_field(inputs, "subscriptionId") },
		{ "clientSecret", esc_as_secret(arena, esc_field(inputs, "clientSecret")) },
		{ "oidc", oidc }, { "expiration", expiration });
}

static const struct esc_value *output_shape(const struct esc_value *inputs,
					    struct esc_arena *arena) {
	const struct esc_value *with_oidc = esc_field(inputs, "clientSecret") ? NULL : &esc_null;
	return esc_keys_are_certain(inputs) ? login_of(inputs, with_oidc, with_oidc, arena) : NULL;
}

static int log_in(struct esc_invocation *call, struct esc_err *err) {
	struct esc_arena *arena = call->arena;
	const struct esc_value *oidc = NULL;
	if (esc_value_is_true(esc_field(call->inputs, "oidc"))) {
		const struct esc_token_request request = {
			.audience_prefix = "azure",
			.subject_attributes = esc_field(call->inputs, "subjectAttributes")
		};
		struct esc_jwt token;
		int rc = esc_token_for_login(call, &request, &token, err);
		if (rc < 0)
			return rc;
		oidc = ESC_OBJECT_OF(arena, { "token", esc_secret_string(arena, token.text) });
		call->expires = token.expires;
	}
	call->value = login_of(call->inputs, oidc, esc_time_string(arena, call->expires), arena);
	return 0;
}

const struct esc_provider esc_azure_login = {
	.name = "azure-login",
	.inputs = SCHEMA_OBJECT(SCHEMA_NAMES("clientId", "tenantId"), NAME_FIELD("clientId"),
				NAME_FIELD("tenantId"), STRING_FIELD("subscriptionId"),
				NAME_FIELD("clientSecret"), SCHEMA_FIELD("oidc", SCHEMA_BOOL),
				SCHEMA_FIELD("subjectAttributes", ESC_SUBJECT_ATTRIBUTES_SCHEMA)),
	.outputs = SCHEMA_OBJECT(
		SCHEMA_NAMES("clientId", "tenantId"), STRING_FIELD("clientId"),
		STRING_FIELD("tenantId"), STRING_FIELD("subscriptionId"),
		STRING_FIELD("clientSecret"),
		SCHEMA_FIELD("oidc", SCHEMA_OBJECT(SCHEMA_NAMES("token"), STRING_FIELD("token"))),
		STRING_FIELD("expiration")),
	.open = log_in,
	.validate_inputs = validate_inputs,
	.output_shape = output_shape,
	.takes_context = true,
};
