/* fn::open::oidc: a token for any audience, to be shown to whatever trusts this issuer. */
#include "core/service/oidc/token.h"

#include "client/providers/common/schemas.h"
#include "core/base/utf8.h"
#include "core/lang/value/fields.h"

#define LIFETIME_MIN (60 * ESC_SECOND)

enum {
	AUDIENCE_BYTES_MAX = 512
};

/* 0 if the duration is not allowed. */
static int64_t lifetime_of(const struct esc_value *inputs) {
	const struct esc_value *duration = esc_field(inputs, "duration");
	int64_t lifetime = ESC_TOKEN_LIFETIME_MAX;
	if (duration && duration->kind == ESC_STRING &&
	    !esc_duration_parse(duration->text, &lifetime))
		return 0;
	return lifetime >= LIFETIME_MIN && lifetime <= ESC_TOKEN_LIFETIME_MAX ? lifetime : 0;
}

static const char *validate_inputs(const struct esc_value *inputs) {
	const struct esc_value *audience = esc_field(inputs, "audience");
	if (audience && audience->kind == ESC_STRING &&
	    (!esc_str_trim(audience->text).len || audience->text.len > AUDIENCE_BYTES_MAX ||
	     !esc_utf8_is_valid(audience->text)))
		return "audience must be 1 to 512 bytes of UTF-8, and not blank";
	return lifetime_of(inputs) ? NULL : "duration must be from 1m to 1h, such as 15m";
}

static int open_token(struct esc_invocation *call, struct esc_err *err) {
	struct esc_jwt token;
	int rc = esc_token_for_audience(call, esc_field_text(call->inputs, "audience"),
					lifetime_of(call->inputs), &token, err);
	if (rc != 0)
		return rc;
	call->value = esc_secret_string(call->arena, token.text);
	call->expires = token.expires;
	return 0;
}

#define IDENTITY_TOKEN                                                                             \
	SCHEMA_OBJECT(SCHEMA_NAMES("version"), SCHEMA_FIELD("version", "{\"const\":\"v2\"}"))

const struct esc_provider esc_oidc_token = {
	.name = "oidc",
	.inputs = SCHEMA_OBJECT(SCHEMA_NAMES("audience", "identityToken"), STRING_FIELD("audience"),
				STRING_FIELD("duration"),
				SCHEMA_FIELD("identityToken", IDENTITY_TOKEN)),
	.outputs = SCHEMA_STRING,
	.open = open_token,
	.validate_inputs = validate_inputs,
	.takes_context = true,
};
