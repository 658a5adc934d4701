/* fn::open::aws-login: a static key, or a session of a role that is assumed with an OIDC token. */
#include <inttypes.h>

#include "client/providers/aws/api.h"
#include "client/providers/aws/xml.h"
#include "client/providers/common/aws_partition.h"
#include "core/lang/value/fields.h"
#include "core/service/oidc/token.h"

#define DEFAULT_DURATION "2h"

enum {
	SECONDS_MIN = 15 * 60,
	SECONDS_MAX = 12 * 60 * 60,
};

#define SCHEMA_ROLE                                                                                \
	SCHEMA_OBJECT(SCHEMA_NAMES("roleArn", "sessionName"),                                      \
		      SCHEMA_FIELD("roleArn",                                                      \
				   "{\"type\":\"string\",\"minLength\":20,\"maxLength\":2048}"),   \
		      SCHEMA_FIELD("sessionName", SCHEMA_PATTERN("^[A-Za-z0-9_+=,.@-]{2,64}$")),   \
		      SCHEMA_FIELD("duration", SCHEMA_DURATION),                                   \
		      SCHEMA_FIELD("policyArns", SCHEMA_LIST(SCHEMA_NAME)),                        \
		      SCHEMA_FIELD("subjectAttributes", ESC_SUBJECT_ATTRIBUTES_SCHEMA))

static const char *validate_inputs(const struct esc_value *inputs) {
	int64_t seconds = 0;
	if (!esc_has_one_of(inputs, "static", "oidc"))
		return "give exactly one of static and oidc";
	if (esc_field_seconds(inputs, "oidc.duration", DEFAULT_DURATION, &seconds,
			      &(struct esc_err){ 0 }) < 0 ||
	    seconds < SECONDS_MIN || seconds > SECONDS_MAX)
		return "oidc.duration must be from 15m to 12h";
	return esc_subject_validate(esc_field(inputs, "oidc.subjectAttributes"));
}

static const struct esc_value *outputs(struct esc_arena *arena, const struct esc_value *key_id,
				       const struct esc_value *secret,
				       const struct esc_value *token,
				       const struct esc_value *expiration) {
	return ESC_OBJECT_OF(arena, { "accessKeyId", key_id },
			     { "secretAccessKey", esc_as_secret(arena, secret) },
			     { "sessionToken", esc_as_secret(arena, token) },
			     { "expiration", expiration });
}

static const struct esc_value *static_outputs(const struct esc_value *key,
					      struct esc_arena *arena) {
	return outputs(arena, esc_field(key, "accessKeyId"), esc_field(key, "secretAccessKey"),
		       esc_field(key, "sessionToken"), NULL);
}

static const struct esc_value *output_shape(const struct esc_value *inputs,
					    struct esc_arena *arena) {
	const struct esc_value *key = esc_field(inputs, "static"), *any = &esc_null;
	if (esc_field(inputs, "oidc"))
		return outputs(arena, any, any, any, any);
	return esc_keys_are_certain(key) ? static_outputs(key, arena) : NULL;
}

static int write_parameters(const struct esc_invocation *call, struct esc_str token,
			    struct esc_buf *form, struct esc_err *err) {
	const struct esc_value *role = esc_field(call->inputs, "oidc");
	const struct esc_value *policies = esc_field(role, "policyArns");
	int64_t seconds;
	int rc = esc_field_seconds(role, "duration", DEFAULT_DURATION, &seconds, err);
	if (rc < 0)
		return rc;
	esc_form_add(form, "RoleArn", esc_field_text(role, "roleArn"));
	esc_form_add(form, "RoleSessionName", esc_field_text(role, "sessionName"));
	esc_form_add(form, "WebIdentityToken", token);
	esc_form_add(form, "DurationSeconds", esc_arena_printf(call->arena, "%" PRId64, seconds));
	for (size_t i = 0; policies && i < policies->count; i++)
		esc_form_add(form,
			     esc_arena_printf(call->arena, "PolicyArns.member.%zu.arn", i + 1).ptr,
			     policies->items[i]->text);
	return 0;
}

static int read_credentials(struct esc_invocation *call, struct esc_str xml, struct esc_err *err) {
	struct esc_arena *arena = call->arena;
	struct esc_str key_id = esc_xml_text(arena, xml, "AccessKeyId");
	struct esc_str secret = esc_xml_text(arena, xml, "SecretAccessKey");
	struct esc_str token = esc_xml_text(arena, xml, "SessionToken");
	if (!key_id.len || !secret.len || !token.len ||
	    !esc_time_parse(esc_xml_text(arena, xml, "Expiration"), &call->expires))
		return esc_fail(err, -EPROTO,
				"the reply lacks the credentials or their expiration");
	call->value =
		outputs(arena, esc_plain_string(arena, key_id), esc_plain_string(arena, secret),
			esc_plain_string(arena, token), esc_time_string(arena, call->expires));
	return 0;
}

static int assume_role(struct esc_invocation *call, struct esc_err *err) {
	const struct esc_token_request wanted = {
		.audience_prefix = "aws",
		.subject_attributes = esc_field(call->inputs, "oidc.subjectAttributes"),
	};
	struct esc_jwt token;
	ESC_BUF(form);
	int rc = esc_token_for_login(call, &wanted, &token, err);
	if (rc == 0)
		rc = write_parameters(call, token.text, &form, err);
	if (rc != 0)
		return rc;
	/* The request may be repeated: AWS keeps no record of a session, so a lost reply leaves
	 * nothing behind. */
	const struct esc_aws_request request = {
		.endpoint = ESC_AWS_STS,
		/* The global endpoint's sessions do not work in regions that are opted in to. */
		.region = esc_aws_region_for(esc_field_text(call->inputs, "oidc.roleArn"),
					     esc_aws_region_variable()),
		.action = "AssumeRoleWithWebIdentity",
		.may_repeat = true,
		.credential = token.text,
	};
	struct esc_http_reply reply;
	rc = esc_aws_query(call, &request, &form, &reply, err);
	return rc < 0 ? rc : read_credentials(call, reply.body, err);
}

static int log_in(struct esc_invocation *call, struct esc_err *err) {
	const struct esc_value *key = esc_field(call->inputs, "static");
	if (!key)
		return assume_role(call, err);
	call->value = static_outputs(key, call->arena);
	return 0;
}

const struct esc_provider esc_aws_login = {
	.name = "aws-login",
	.inputs = SCHEMA_OBJECT(SCHEMA_NO_NAMES, SCHEMA_FIELD("static", SCHEMA_AWS_LOGIN),
				SCHEMA_FIELD("oidc", SCHEMA_ROLE)),
	.outputs = SCHEMA_OBJECT(SCHEMA_NAMES("accessKeyId", "secretAccessKey"),
				 STRING_FIELD("accessKeyId"), STRING_FIELD("secretAccessKey"),
				 STRING_FIELD("sessionToken"), STRING_FIELD("expiration")),
	.open = log_in,
	.validate_inputs = validate_inputs,
	.output_shape = output_shape,
	.takes_context = true,
};
