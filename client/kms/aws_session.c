#include "client/kms/aws_session.h"

#include <unistd.h>

#include "client/kms/common.h"
#include "client/providers/aws/xml.h"
#include "client/providers/common/aws_partition.h"
#include "client/providers/plugin/process.h"
#include "core/lang/value/fields.h"
#include "core/lang/value/json.h"

#define CONTAINER_PATH "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"
#define CONTAINER_URL "AWS_CONTAINER_CREDENTIALS_FULL_URI"
#define ECS_HOST "169.254.170.2"

const struct esc_value *esc_aws_login_of(struct esc_arena *arena, struct esc_str key_id,
					 struct esc_str secret, struct esc_str token) {
	return ESC_OBJECT_OF(arena, { "accessKeyId", esc_secret_string(arena, key_id) },
			     { "secretAccessKey", esc_secret_string(arena, secret) },
			     { "sessionToken", esc_secret_string(arena, token) });
}

/* STS */

static int call_sts(const struct esc_invocation *call, const struct esc_aws_role *role,
		    struct esc_aws_request request, struct esc_buf *form,
		    const struct esc_value **ret, struct esc_err *err) {
	struct esc_arena *arena = call->arena;
	request.endpoint = ESC_AWS_STS;
	request.region = esc_aws_region_for(role->arn, role->region);
	request.may_repeat = true;
	esc_form_add(form, "RoleArn", role->arn);
	esc_form_add(form, "RoleSessionName",
		     role->session_name.len ? role->session_name : ESC_STR("escfs"));
	esc_form_add(form, "DurationSeconds", ESC_STR("900")); /* the least; it serves one call */
	struct esc_http_reply reply;
	int rc = esc_aws_query(call, &request, form, &reply, err);
	if (rc < 0)
		return esc_fail(err, rc, "%s", request.action);
	*ret = esc_aws_login_of(arena, esc_xml_text(arena, reply.body, "AccessKeyId"),
				esc_xml_text(arena, reply.body, "SecretAccessKey"),
				esc_xml_text(arena, reply.body, "SessionToken"));
	return 0;
}

int esc_aws_assume_role(const struct esc_invocation *call, const struct esc_aws_role *role,
			const struct esc_value *source, const struct esc_value **ret,
			struct esc_err *err) {
	ESC_BUF(form);
	if (role->external_id.len)
		esc_form_add(&form, "ExternalId", role->external_id);
	return call_sts(call, role,
			(struct esc_aws_request){ .login = source, .action = "AssumeRole" }, &form,
			ret, err);
}

int esc_aws_web_identity(const struct esc_invocation *call, const struct esc_aws_role *role,
			 const char *token_file, const struct esc_value **ret,
			 struct esc_err *err) {
	struct esc_aws_request request = { .action = "AssumeRoleWithWebIdentity" };
	int rc = esc_kms_read_secret(token_file, NULL, call->arena, &request.credential, err);
	if (rc != 0)
		return rc;
	ESC_BUF(form);
	esc_form_add(&form, "WebIdentityToken", request.credential);
	return call_sts(call, role, request, &form, ret, err);
}

/* Credentials in JSON */

static int read_json(struct esc_arena *arena, struct esc_str text, const char *source,
		     const struct esc_value **ret, struct esc_err *err) {
	const struct esc_value *json = esc_json_or_null(arena, text);
	if (!esc_field(json, "AccessKeyId") || !esc_field(json, "SecretAccessKey"))
		return esc_fail(err, -EPROTO, "%s gave no AccessKeyId and SecretAccessKey", source);
	*ret = esc_aws_login_of(
		arena, esc_field_text(json, "AccessKeyId"), esc_field_text(json, "SecretAccessKey"),
		esc_field_text(json, esc_field(json, "Token") ? "Token" : "SessionToken"));
	return 0;
}

int esc_aws_process_login(const struct esc_invocation *call, const char *command,
			  const struct esc_value **ret, struct esc_err *err) {
	const struct esc_process process = {
		.arguments = (const char *[]){ "/bin/sh", "-c", command, NULL },
		.variables = (const char *const *)environ,
		.deadline = call->deadline,
	};
	struct esc_exit exit;
	int rc = esc_process_run(&process, call->arena, &exit, err);
	if (rc < 0)
		return esc_fail(err, rc == -ETIMEDOUT ? ESC_OUTAGE : rc, "credential_process");
	/* What it printed may hold a credential that nothing here knows to hide. */
	if (exit.status != 0)
		return esc_fail(err, -EACCES,
				"credential_process failed; run it by hand to see why");
	return read_json(call->arena, exit.output, "credential_process", ret, err);
}

/* These services are link-local. A proxy cannot reach them, and must not see their replies. */
static int fetch(const struct esc_invocation *call, struct esc_http_request http,
		 struct esc_str *ret, struct esc_err *err) {
	struct esc_provider_setup setup = *(const struct esc_provider_setup *)call->setup;
	struct esc_invocation direct = *call;
	setup.network.no_proxy = "*";
	direct.setup = &setup;
	http.may_repeat = true;
	struct esc_http_reply reply;
	int rc =
		esc_vendor_call(&direct, &(struct esc_vendor_request){ .http = http }, &reply, err);
	if (rc == 0)
		*ret = esc_str_trim(reply.body);
	return rc;
}

/* Containers */

bool esc_aws_is_in_container(void) {
	return esc_variable(CONTAINER_PATH) || esc_variable(CONTAINER_URL);
}

static int check_container_url(struct esc_str text, struct esc_arena *arena, struct esc_err *err) {
	static const char agents[] = ECS_HOST " 169.254.170.23 fd00:ec2::23";
	struct esc_url url;
	int rc = esc_url_parse(arena, NULL, text, &url, err);
	if (rc < 0 || url.is_https || esc_network_is_loopback(&url))
		return rc;
	if (esc_str_is_among(esc_str_of(url.host), agents))
		return 0;
	return esc_fail(err, -EPERM, "http:// is only for loopback and the agents of ECS and EKS");
}

int esc_aws_container_login(const struct esc_invocation *call, const struct esc_value **ret,
			    struct esc_err *err) {
	if (!esc_aws_is_in_container())
		return esc_fail(err, -ENODATA, CONTAINER_PATH " and " CONTAINER_URL " are not set");
	const char *path = esc_variable(CONTAINER_PATH);
	const char *file = esc_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
	const char *variable = esc_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN");
	struct esc_str url = path ? esc_arena_printf(call->arena, "http://" ECS_HOST "%s", path)
				  : esc_str_of(esc_variable(CONTAINER_URL));
	struct esc_str token = esc_str_of(variable ? variable : ""), body = { 0 };
	int rc = check_container_url(url, call->arena, err);
	if (rc == 0 && file)
		rc = esc_kms_read_secret(file, NULL, call->arena, &token, err);
	if (rc == 0)
		rc = fetch(call,
			   (struct esc_http_request){ .url = url,
						      .headers = { { .name = "Authorization",
								     .value = token,
								     .is_secret = true } } },
			   &body, err);
	return rc != 0 ? esc_fail(err, rc, "the container's credentials")
		       : read_json(call->arena, body, "the container's agent", ret, err);
}

/* Instances */

int esc_aws_instance_login(const struct esc_invocation *call, const struct esc_value **ret,
			   struct esc_err *err) {
	if (esc_variable_is_true("AWS_EC2_METADATA_DISABLED"))
		return esc_fail(err, -EPERM,
				"AWS_EC2_METADATA_DISABLED forbids the instance's role");
	const char *endpoint = esc_variable("AWS_EC2_METADATA_SERVICE_ENDPOINT");
	struct esc_str base = esc_url_without_final_slashes(
		esc_str_of(endpoint ? endpoint : "http://169.254.169.254"));
	struct esc_http_request request = {
		.method = "PUT",
		.url = esc_arena_printf(call->arena, "%.*s/latest/api/token", (int)base.len,
					base.ptr),
		.headers = { { .name = "X-aws-ec2-metadata-token-ttl-seconds",
			       .value = ESC_STR("60") } },
	};
	struct esc_str token = { 0 }, role = { 0 }, body = { 0 };
	int rc = fetch(call, request, &token, err);
	ESC_BUF(url);
	esc_buf_add(&url, base);
	esc_buf_puts(&url, "/latest/meta-data/iam/security-credentials/");
	request = (struct esc_http_request){
		.url = esc_buf_to_arena(&url, call->arena),
		.headers = { { .name = "X-aws-ec2-metadata-token",
			       .value = token,
			       .is_secret = true } },
	};
	if (rc == 0)
		rc = fetch(call, request, &role, err);
	esc_buf_add(&url, role); /* a role's name needs no escapes */
	request.url = esc_buf_to_arena(&url, call->arena);
	if (rc == 0)
		rc = fetch(call, request, &body, err);
	return rc != 0 ? esc_fail(err, rc, "the instance's role")
		       : read_json(call->arena, body, "the metadata service", ret, err);
}
