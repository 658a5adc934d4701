/* fn::open::external and fn::rotate::external: a service of the user's own, which checks our token.
 */
#include <openssl/sha.h>

#include "client/providers/common/schemas.h"
#include "client/providers/common/vendor.h"
#include "core/base/encoding.h"
#include "core/format/format.h"
#include "core/lang/value/fields.h"
#include "core/service/oidc/token.h"

static struct esc_str hash_of(struct esc_str body, struct esc_arena *arena) {
	unsigned char digest[SHA256_DIGEST_LENGTH];
	arena->exhausted |= !SHA256((const unsigned char *)body.ptr, body.len, digest);
	struct esc_str text =
		esc_base64_encode(arena, (struct esc_str){ (const char *)digest, sizeof(digest) });
	return esc_arena_printf(arena, "sha256-%.*s", (int)text.len, text.ptr);
}

static bool has_type(const struct esc_http_reply *reply, const char *wanted) {
	struct esc_str type, parameters;
	esc_str_cut(reply->content_type, ';', &type, &parameters);
	return esc_str_is_nocase(esc_str_trim(type), wanted);
}

static void explain(struct esc_buf *reason, const struct esc_http_reply *reply,
		    const struct esc_value *json) {
	esc_default_reason(reason, reply, json);
	if (!json && has_type(reply, "text/plain"))
		esc_buf_add(reason, reply->body);
}

/* Even a 429 may come from something that the adapter called after it had changed the secret. */
static enum esc_http_failure classify_rotation(const struct esc_http_reply *reply) {
	return reply->status == 429 ? ESC_HTTP_TRANSIENT : ESC_HTTP_BY_STATUS;
}

static int post(const struct esc_invocation *call, const struct esc_value *message,
		const struct esc_value **ret, struct esc_err *err) {
	struct esc_arena *arena = call->arena;
	int rc = esc_refuse_binary(message, (struct esc_path){ 0 }, err);
	if (rc < 0)
		return rc;
	ESC_BUF(json);
	esc_json_write(&json, message, 0);
	struct esc_str url = esc_field_text(call->inputs, "url"),
		       body = esc_buf_to_arena(&json, arena);
	const struct esc_token_request wanted = { .audience = url,
						  .body_hash = hash_of(body, arena) };
	struct esc_jwt token;
	rc = esc_token_for_login(call, &wanted, &token, err);
	if (rc < 0)
		return rc;
	const struct esc_vendor_request request = {
		.http = { .url = url,
			  .bearer = token.text,
			  .content_type = "application/json",
			  .body = body,
			  .classify = call->provider->rotate ? classify_rotation : NULL },
		.explain = explain,
	};
	struct esc_http_reply reply;
	rc = esc_vendor_call(call, &request, &reply, err);
	if (rc < 0)
		return rc;
	if (reply.status != 200)
		return esc_fail(err, -EPROTO, "the adapter answered %d, not 200", reply.status);
	if (!has_type(&reply, "application/json"))
		return esc_fail(err, -EPROTO, "the reply's Content-Type is not application/json");
	rc = esc_json_read(ESC_BUILDER(arena), reply.body, ret, err);
	if (rc < 0 || (*ret)->kind != ESC_OBJECT)
		return esc_fail(err, -EPROTO, "the reply is not a JSON object");
	return 0;
}

static const struct esc_value *request_of(const struct esc_invocation *call) {
	const struct esc_value *request = esc_field(call->inputs, "request");
	return request ? request : &esc_empty_object;
}

static int open_adapter(struct esc_invocation *call, struct esc_err *err) {
	const struct esc_value *secret = esc_field(call->inputs, "secret"), *response;
	int rc = post(call, request_of(call), &response, err);
	if (rc < 0)
		return rc;
	if (!secret || esc_value_is_true(secret))
		response = esc_as_secret(call->arena, response);
	call->value = ESC_OBJECT_OF(call->arena, { "response", response });
	return 0;
}

static int rotate(struct esc_invocation *call, struct esc_err *err) {
	const struct esc_value *current = esc_field(call->state, "current");
	const struct esc_value *message =
		ESC_OBJECT_OF(call->arena, { "request", request_of(call) },
			      { "state", current ? current : &esc_null });
	int rc = post(call, message, &current, err);
	if (rc == 0)
		call->value = ESC_OBJECT_OF(call->arena,
					    { "current", esc_as_secret(call->arena, current) });
	return rc;
}

static const struct esc_value *output_shape(const struct esc_value *inputs,
					    struct esc_arena *arena) {
	(void)inputs;
	return ESC_OBJECT_OF(arena, { "response", &esc_null });
}

#define URL SCHEMA_FIELD("url", SCHEMA_PATTERN("^https://"))
#define REQUEST SCHEMA_FIELD("request", SCHEMA_ANY_OBJECT)
#define STATE SCHEMA_OBJECT(SCHEMA_NO_NAMES, SCHEMA_FIELD("current", SCHEMA_ANY_OBJECT))

const struct esc_provider esc_external_provider = {
	.name = "external",
	.inputs = SCHEMA_OBJECT(SCHEMA_NAMES("url"), URL, REQUEST,
				SCHEMA_FIELD("secret", SCHEMA_BOOL)),
	.outputs = SCHEMA_OBJECT(SCHEMA_NAMES("response"),
				 SCHEMA_FIELD("response", SCHEMA_ANY_OBJECT)),
	.open = open_adapter,
	.output_shape = output_shape,
	.takes_context = true,
};

const struct esc_provider esc_external_rotator = {
	.name = "external",
	.inputs = SCHEMA_OBJECT_WITH(SCHEMA_ROTATE_ONLY("request"), SCHEMA_NAMES("url"), URL,
				     REQUEST),
	.state = STATE,
	.outputs = STATE,
	.rotate = rotate,
	.takes_context = true,
};
