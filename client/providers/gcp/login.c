/* fn::open::gcp-login: an access token, by workload identity federation or from another token. */
#include <inttypes.h>

#include "client/providers/common/schemas.h"
#include "client/providers/common/vendor.h"
#include "client/providers/gcp/number.h"
#include "core/service/oidc/token.h"

#define SCOPE "https://www.googleapis.com/auth/cloud-platform"

static const char *validate_inputs(const struct esc_value *inputs) {
	if (!esc_has_one_of(inputs, "oidc", "accessToken"))
		return "give either oidc or accessToken";
	return esc_subject_validate(esc_field(inputs, "oidc.subjectAttributes"));
}

static struct esc_str audience_of(const struct esc_invocation *call) {
	ESC_BUF(name);
	esc_buf_puts(&name, "//iam.googleapis.com/projects/");
	esc_gcp_number_write(&name, esc_field(call->inputs, "project"));
	esc_buf_puts(&name, "/locations/");
	esc_buf_add(&name, esc_field_text_or(call->inputs, "oidc.region", "global"));
	esc_buf_puts(&name, "/workloadIdentityPools/");
	esc_buf_add(&name, esc_field_text(call->inputs, "oidc.workloadPoolId"));
	esc_buf_puts(&name, "/providers/");
	esc_buf_add(&name, esc_field_text(call->inputs, "oidc.providerId"));
	return esc_buf_to_arena(&name, call->arena);
}

static int exchange(const struct esc_invocation *call, struct esc_str *ret, struct esc_err *err) {
	const struct esc_token_request wanted = { .audience_prefix = "gcp",
						  .subject_attributes = esc_field(
							  call->inputs, "oidc.subjectAttributes") };
	struct esc_jwt ours;
	ESC_BUF(url);
	int rc = esc_token_for_login(call, &wanted, &ours, err);
	if (rc == 0)
		rc = esc_vendor_url(call, ESC_GCP_STS, ESC_STR(""), &url, err);
	if (rc < 0)
		return rc;
	esc_buf_puts(&url, "/v1/token");
	ESC_BUF(form);
	esc_form_add(&form, "grant_type",
		     ESC_STR("urn:ietf:params:oauth:grant-type:token-exchange"));
	esc_form_add(&form, "audience", audience_of(call));
	esc_form_add(&form, "scope", ESC_STR(SCOPE));
	esc_form_add(&form, "requested_token_type",
		     ESC_STR("urn:ietf:params:oauth:token-type:access_token"));
	esc_form_add(&form, "subject_token", ours.text);
	esc_form_add(&form, "subject_token_type", ESC_STR("urn:ietf:params:oauth:token-type:jwt"));
	rc = esc_vendor_access_token(call, &url, &form, (struct esc_str[2]){ ours.text }, ret, err);
	return rc < 0 ? esc_fail(err, rc, "cannot exchange the OIDC token") : 0;
}

/* Replaces the token with one of the method's service account. */
static int impersonate(struct esc_invocation *call, const struct esc_value *method,
		       struct esc_str *token, struct esc_err *err) {
	int64_t seconds;
	ESC_BUF(url);
	int rc = esc_field_seconds(method, "tokenLifetime", "1h", &seconds, err);
	if (rc == 0)
		rc = esc_vendor_url(call, ESC_GCP_IAM_CREDENTIALS, ESC_STR(""), &url, err);
	if (rc < 0)
		return rc;
	esc_buf_puts(&url, "/v1/projects/-/serviceAccounts/");
	esc_url_add(&url, esc_field_text(method, "serviceAccount"));
	esc_buf_puts(&url, ":generateAccessToken");
	const struct esc_vendor_request request = {
		.http = {
			.url = esc_buf_to_arena(&url, call->arena),
			.bearer = *token,
			.content_type = "application/json",
			.body = esc_arena_printf(call->arena,
						 "{\"scope\":[\"" SCOPE
						 "\"],\"lifetime\":\"%" PRId64 "s\"}",
						 seconds),
			.may_repeat = true,
		},
		.is_endpoint = true
	};
	const struct esc_value *reply;
	rc = esc_vendor_json(call, &request, &reply, err);
	if (rc == 0)
		rc = esc_vendor_text(reply, "accessToken", token, err);
	if (rc == 0 && !esc_field_time(reply, "expireTime", &call->expires))
		rc = esc_fail(err, -EPROTO, "the reply has no expireTime");
	return rc < 0 ? esc_fail(err, rc, "cannot act as the service account") : 0;
}

static const struct esc_value *method_of(const struct esc_value *inputs) {
	const struct esc_value *oidc = esc_field(inputs, "oidc");
	return oidc ? oidc : esc_field(inputs, "accessToken");
}

static const struct esc_value *login_of(const struct esc_value *inputs, struct esc_str token,
					const struct esc_value *expiry, struct esc_arena *arena) {
	return ESC_OBJECT_OF(arena, { "project", esc_field(inputs, "project") },
			     { "accessToken", esc_secret_string(arena, token) },
			     { "tokenType", esc_plain_string(arena, ESC_STR("Bearer")) },
			     { "expiry", expiry }, { "expiration", expiry });
}

static const struct esc_value *output_shape(const struct esc_value *inputs,
					    struct esc_arena *arena) {
	const struct esc_value *method = method_of(inputs);
	if (!esc_keys_are_certain(inputs) || !esc_keys_are_certain(method))
		return NULL;
	return login_of(inputs, ESC_STR(""), esc_field(method, "serviceAccount") ? &esc_null : NULL,
			arena);
}

static int log_in(struct esc_invocation *call, struct esc_err *err) {
	const struct esc_value *method = method_of(call->inputs);
	struct esc_str token = esc_field_text(method, "accessToken");
	int rc = token.ptr ? 0 : exchange(call, &token, err);
	if (rc == 0 && esc_field(method, "serviceAccount"))
		rc = impersonate(call, method, &token, err);
	if (rc == 0)
		call->value = login_of(call->inputs, token,
				       esc_time_string(call->arena, call->expires), call->arena);
	return rc;
}

#define OIDC                                                                                       \
	SCHEMA_OBJECT(SCHEMA_NAMES("workloadPoolId", "providerId", "serviceAccount"),              \
		      NAME_FIELD("workloadPoolId"), NAME_FIELD("providerId"),                      \
		      NAME_FIELD("serviceAccount"), STRING_FIELD("region"),                        \
		      SCHEMA_FIELD("tokenLifetime", SCHEMA_DURATION),                              \
		      SCHEMA_FIELD("subjectAttributes", ESC_SUBJECT_ATTRIBUTES_SCHEMA))
#define ACCESS_TOKEN                                                                               \
	SCHEMA_OBJECT(SCHEMA_NAMES("accessToken"), NAME_FIELD("accessToken"),                      \
		      NAME_FIELD("serviceAccount"),                                                \
		      SCHEMA_FIELD("tokenLifetime", SCHEMA_DURATION))

const struct esc_provider esc_gcp_login = {
	.name = "gcp-login",
	.inputs = SCHEMA_OBJECT(SCHEMA_NAMES("project"), SCHEMA_FIELD("project", SCHEMA_GCP_NUMBER),
				SCHEMA_FIELD("oidc", OIDC),
				SCHEMA_FIELD("accessToken", ACCESS_TOKEN)),
	.outputs = SCHEMA_OBJECT(SCHEMA_NAMES("project", "accessToken", "tokenType"),
				 SCHEMA_FIELD("project", SCHEMA_NUMBER),
				 STRING_FIELD("accessToken"), STRING_FIELD("tokenType"),
				 STRING_FIELD("expiry"), STRING_FIELD("expiration")),
	.open = log_in,
	.validate_inputs = validate_inputs,
	.output_shape = output_shape,
	.takes_context = true,
};
