#include "client/providers/aws/api.h"

#include "client/providers/aws/xml.h"
#include "core/lang/fields.h"
#include "core/lang/json.h"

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
	const struct esc_value *json;
	if (esc_json_read(&(struct esc_maker){ arena }, reply->body, &json,
			  &(struct esc_err){ 0 }) < 0)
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
static enum esc_verdict judge(const struct esc_http_reply *reply) {
	static const struct {
		const char *code;
		enum esc_verdict verdict;
	} known[] = {
		{ "Throttling", ESC_VERDICT_THROTTLED },
		{ "ThrottlingException", ESC_VERDICT_THROTTLED },
		{ "ThrottledException", ESC_VERDICT_THROTTLED },
		{ "TooManyRequestsException", ESC_VERDICT_THROTTLED },
		{ "RequestLimitExceeded", ESC_VERDICT_THROTTLED },
		{ "LimitExceededException", ESC_VERDICT_THROTTLED },
		{ "SlowDown", ESC_VERDICT_THROTTLED },
		{ "RequestTimeout", ESC_VERDICT_TROUBLE },
		{ "PriorRequestNotComplete", ESC_VERDICT_TROUBLE },
		{ "IDPCommunicationError", ESC_VERDICT_TROUBLE },
		{ "InternalServiceError", ESC_VERDICT_TROUBLE },
		{ "InternalServerError", ESC_VERDICT_TROUBLE },
	};
	ESC_ARENA(arena);
	struct esc_str code = esc_aws_error_code(reply, &arena);
	for (size_t i = 0; i < ESC_COUNT(known); i++)
		if (esc_str_is(code, known[i].code))
			return known[i].verdict;
	return ESC_VERDICT_BY_STATUS;
}

static struct esc_str signing_region(const struct esc_aws_request *request) {
	if (request->endpoint != ESC_AWS_IAM && request->region.len)
		return request->region;
	if (esc_str_starts(request->region, "cn-"))
		return ESC_STR("cn-north-1");
	return esc_str_starts(request->region, "us-gov-") ? ESC_STR("us-gov-west-1")
							  : ESC_STR("us-east-1");
}

static int prepare(const struct esc_invocation *call, const struct esc_aws_request *request,
		   struct esc_vendor_request *ret, struct esc_err *err) {
	ESC_BUF(url);
	int rc = esc_vendor_url(call, request->endpoint, request->region, &url, err);
	if (rc < 0)
		return rc;
	esc_buf_putc(&url, '/');
	*ret = (struct esc_vendor_request){ .http = { .url = esc_buf_keep(&url, call->arena),
						      .may_repeat = request->may_repeat,
						      .judge = judge,
						      .ca_variable = "AWS_CA_BUNDLE" },
					    .credentials = { request->credential },
					    .explain = explain,
					    .is_endpoint = true };
	if (!request->login)
		return 0;
	ret->http.sigv4 = (struct esc_sigv4){ services[request->endpoint].signing_name,
					      signing_region(request),
					      esc_field_text(request->login, "accessKeyId"),
					      esc_field_text(request->login, "secretAccessKey"),
					      esc_field_text(request->login, "sessionToken") };
	if (!ret->http.sigv4.key_id.len || !ret->http.sigv4.secret.len)
		return esc_fail(err, -EINVAL,
				"the login's accessKeyId or secretAccessKey is empty");
	return 0;
}

struct esc_aws_request esc_aws_reading(const struct esc_invocation *call,
				       enum esc_endpoint endpoint, const char *action) {
	return (struct esc_aws_request){ endpoint, esc_field_text(call->inputs, "region"),
					 esc_field(call->inputs, "login"), action,
					 .may_repeat = true };
}

int esc_aws_json(const struct esc_invocation *call, const struct esc_aws_request *request,
		 const struct esc_value *parameters, const struct esc_value **ret,
		 struct esc_err *err) {
	struct esc_vendor_request post;
	int rc = prepare(call, request, &post, err);
	if (rc < 0)
		return rc;
	post.http.headers[0] = (struct esc_header){ "X-Amz-Target", esc_str_of(request->action) };
	post.http.content_type = "application/x-amz-json-1.1";
	post.json = parameters;
	return esc_vendor_json(call, &post, ret, err);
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
	post.http.body = esc_buf_keep(parameters, call->arena);
	return esc_vendor_call(call, &post, ret, err);
}
