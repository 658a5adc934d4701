#include "client/providers/aws/api.h"

#include <stdlib.h>

#include "client/providers/aws/xml.h"
#include "client/providers/common/aws_partition.h"
#include "core/lang/value/fields.h"
#include "core/lang/value/json.h"

/* AWS refuses a signature that is five minutes off. */
#define SKEW_MIN (240 * ESC_SECOND)

static const struct service {
	const char *signing_name, *version;
} services[] = {
	[ESC_AWS_STS] = { "sts", "2011-06-15" },
	[ESC_AWS_IAM] = { "iam", "2010-05-08" },
	[ESC_AWS_SECRETS_MANAGER] = { "secretsmanager" },
	[ESC_AWS_KMS] = { "kms" },
	[ESC_AWS_SSM] = { "ssm" },
};

/* A JSON service may answer in XML, when the request does not get as far as the service. */
static struct esc_str error_part(const struct esc_http_reply *reply, const char *key,
				 const char *element, struct esc_arena *arena) {
	const struct esc_value *json = esc_json_or_null(arena, reply->body);
	if (!json)
		return esc_xml_text(arena, reply->body, element);
	return esc_field_text(json, esc_field(json, key) ? key : element);
}

struct esc_str esc_aws_error_code(const struct esc_http_reply *reply, struct esc_arena *arena) {
	struct esc_str code = reply->body.len ? error_part(reply, "__type", "Code", arena)
					      : (struct esc_str){ 0 };
	struct esc_str prefix, rest;
	if (!code.len)
		return ESC_STR("");
	return esc_str_cut(code, '#', &prefix, &rest) ? rest : code;
}

static void explain(struct esc_buf *reason, const struct esc_http_reply *reply,
		    const struct esc_value *json) {
	(void)json;
	ESC_ARENA(arena);
	struct esc_str message = error_part(reply, "message", "Message", &arena);
	esc_buf_add(reason, esc_aws_error_code(reply, &arena));
	esc_buf_puts(reason, reason->len && message.len ? ": " : "");
	esc_buf_add(reason, message);
}

/* AWS answers 400 to most things, throttling among them. */
static enum esc_http_failure classify(const struct esc_http_reply *reply) {
	static const char throttled[] =
		"Throttling ThrottlingException ThrottledException TooManyRequestsException "
		"RequestLimitExceeded LimitExceededException SlowDown";
	/* STS also says InvalidIdentityToken when it could not fetch the issuer's keys. */
	static const char transient[] =
		"RequestTimeout PriorRequestNotComplete IDPCommunicationError InvalidIdentityToken "
		"InternalServiceError InternalServerError";
	ESC_ARENA(arena);
	struct esc_str code = esc_aws_error_code(reply, &arena);
	if (esc_str_is_among(code, throttled))
		return ESC_HTTP_THROTTLED;
	return esc_str_is_among(code, transient) ? ESC_HTTP_TRANSIENT : ESC_HTTP_BY_STATUS;
}

static struct esc_str signing_region(const struct esc_aws_request *request) {
	if (request->endpoint != ESC_AWS_IAM && request->region.len)
		return request->region;
	return esc_str_of(esc_aws_partition_of_region(request->region)->home);
}

static int prepare(const struct esc_invocation *call, const struct esc_aws_request *request,
		   struct esc_vendor_request *ret, struct esc_err *err) {
	ESC_BUF(url);
	int rc = esc_vendor_url(call, request->endpoint, request->region, &url, err);
	if (rc < 0)
		return rc;
	esc_buf_putc(&url, '/');
	*ret = (struct esc_vendor_request){ .http = { .url = esc_buf_to_arena(&url, call->arena),
						      .may_repeat = request->may_repeat,
						      .classify = classify,
						      .ca_variable = "AWS_CA_BUNDLE" },
					    .credentials = { request->credential },
					    .explain = explain,
					    .is_endpoint = true };
	if (!request->login)
		return 0;
	ret->http.sigv4 =
		(struct esc_sigv4){ .service = services[request->endpoint].signing_name,
				    .region = signing_region(request),
				    .key_id = esc_field_text(request->login, "accessKeyId"),
				    .secret = esc_field_text(request->login, "secretAccessKey"),
				    .session_token =
					    esc_field_text(request->login, "sessionToken") };
	if (!ret->http.sigv4.key_id.len || !ret->http.sigv4.secret.len)
		return esc_fail(err, -EINVAL,
				"the login's accessKeyId or secretAccessKey is empty");
	return 0;
}

/* AWS's time, if the signature was refused because this host's clock is far from it; or 0. */
static int64_t time_to_sign_at(const struct esc_http_reply *reply, struct esc_arena *arena) {
	static const char codes[] = "InvalidSignatureException RequestExpired RequestInTheFuture "
				    "RequestTimeTooSkewed SignatureDoesNotMatch";
	int64_t time = esc_http_reply_time(reply);
	return llabs(time - esc_clock_wall()) >= SKEW_MIN &&
			       esc_str_is_among(esc_aws_error_code(reply, arena), codes)
		       ? time
		       : 0;
}

static int send_request(const struct esc_invocation *call, struct esc_vendor_request *post,
			struct esc_http_reply *ret, struct esc_err *err) {
	/* The JSON services give these with status 400. */
	static const char dead_login[] =
		"AccessDeniedException ExpiredTokenException UnrecognizedClientException";
	int rc = esc_vendor_call(call, post, ret, err);
	if (rc == -EREMOTEIO && post->http.sigv4.service)
		post->http.sigv4.time = time_to_sign_at(ret, call->arena);
	if (post->http.sigv4.time) {
		esc_vendor_clear_error(call, err);
		rc = esc_vendor_call(call, post, ret, err);
	}
	if (rc == -EREMOTEIO && call->vendor_error)
		call->vendor_error->refuses_login |=
			esc_str_is_among(esc_aws_error_code(ret, call->arena), dead_login);
	return rc;
}

struct esc_str esc_aws_region_variable(void) {
	const char *region = esc_variable("AWS_REGION");
	region = region ? region : esc_variable("AWS_DEFAULT_REGION");
	return esc_str_of(region ? region : "");
}

struct esc_aws_request esc_aws_read_request(const struct esc_invocation *call,
					    enum esc_vendor_endpoint endpoint, const char *action) {
	return (struct esc_aws_request){ .endpoint = endpoint,
					 .region = esc_field_text(call->inputs, "region"),
					 .login = esc_field(call->inputs, "login"),
					 .action = action,
					 .may_repeat = true };
}

int esc_aws_json(const struct esc_invocation *call, const struct esc_aws_request *request,
		 const struct esc_value *parameters, const struct esc_value **ret,
		 struct esc_err *err) {
	struct esc_vendor_request post;
	int rc = prepare(call, request, &post, err);
	if (rc < 0)
		return rc;
	post.http.headers[0] =
		(struct esc_header){ .name = "X-Amz-Target", .value = esc_str_of(request->action) };
	post.http.content_type = "application/x-amz-json-1.1";
	post.json = parameters;
	struct esc_http_reply reply;
	rc = send_request(call, &post, &reply, err);
	return rc < 0 ? rc : esc_vendor_parse(call, &reply, ret, err);
}

int esc_aws_query(const struct esc_invocation *call, const struct esc_aws_request *request,
		  struct esc_buf *parameters, struct esc_http_reply *ret, struct esc_err *err) {
	struct esc_vendor_request post;
	*ret = (struct esc_http_reply){ 0 };
	int rc = prepare(call, request, &post, err);
	if (rc < 0)
		return rc;
	esc_form_add(parameters, "Action", esc_str_of(request->action));
	esc_form_add(parameters, "Version", esc_str_of(services[request->endpoint].version));
	post.http.content_type = ESC_FORM_TYPE;
	post.http.body = esc_buf_to_arena(parameters, call->arena);
	return send_request(call, &post, ret, err);
}
