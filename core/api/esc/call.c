#include "core/api/esc/call.h"

#include <inttypes.h>

struct esc_str esc_api_query(const struct esc_api_call *call, const char *name) {
	struct esc_str text = esc_fields_get(call->http->query, name);
	return text.len ? text : ESC_STR("");
}

static uint32_t read_number(struct esc_api_call *call, struct esc_str text, const char *name) {
	uint32_t number = 0;
	if (text.len && !esc_str_to_u32(text, &number))
		esc_api_reject(call, "%s must be a whole number from 0 to %" PRIu32, name,
			       UINT32_MAX);
	return number;
}

uint32_t esc_api_query_number(struct esc_api_call *call, const char *name) {
	return read_number(call, esc_api_query(call, name), name);
}

bool esc_api_query_bool(struct esc_api_call *call, const char *name) {
	struct esc_str text = esc_api_query(call, name);
	bool is_on = esc_str_is_nocase(text, "true");
	if (text.len && !is_on && !esc_str_is_nocase(text, "false"))
		esc_api_reject(call, "%s must be true or false", name);
	return is_on;
}

uint32_t esc_api_page_size(struct esc_api_call *call, const char *name, uint32_t most) {
	uint32_t wanted = esc_api_query_number(call, name);
	return wanted ? ESC_MIN(wanted, most) : most;
}

const struct esc_value *esc_api_body(struct esc_api_call *call) {
	const struct esc_value *body = &esc_empty_object;
	if (call->error || !call->http->body.len)
		return body;
	if (call->body)
		return call->body;
	int rc = esc_json_read(ESC_BUILDER(call->arena), call->http->body, &body, call->err);
	if (rc < 0)
		call->error = esc_fail(call->err, rc, "cannot read the request's body");
	else if (body->kind != ESC_OBJECT)
		esc_api_reject(call, "the request's body must be a JSON object");
	call->body = call->error ? &esc_empty_object : body;
	return call->body;
}

const struct esc_value *esc_api_member(struct esc_api_call *call, const struct esc_value *object,
				       const char *name, enum esc_kind kind) {
	for (size_t i = 0; object && i < object->count; i++) {
		const struct esc_value *value = object->members[i].value;
		if (value->kind == ESC_NULL || !esc_str_is_nocase(object->members[i].key, name))
			continue;
		if (value->kind == kind)
			return value;
		esc_api_reject(call, "%s must be %s", name, esc_kind_name(kind));
	}
	return NULL;
}

const char *esc_api_text(struct esc_api_call *call, const struct esc_value *object,
			 const char *name) {
	const struct esc_value *value = esc_api_member(call, object, name, ESC_STRING);
	if (!value || !value->text.len)
		return NULL;
	const char *text = esc_arena_copy(call->arena, value->text).ptr;
	if (strlen(text) != value->text.len)
		esc_api_reject(call, "%s must not hold a NUL", name);
	return text;
}

const char *esc_api_required_text(struct esc_api_call *call, const struct esc_value *object,
				  const char *name) {
	const char *text = esc_api_text(call, object, name);
	if (!text)
		esc_api_reject(call, "the request's body needs a %s", name);
	return text ? text : "";
}

uint32_t esc_api_number(struct esc_api_call *call, const struct esc_value *object,
			const char *name) {
	const struct esc_value *value = esc_api_member(call, object, name, ESC_NUMBER);
	return value ? read_number(call, value->text, name) : 0;
}

bool esc_api_bool(struct esc_api_call *call, const struct esc_value *object, const char *name) {
	return esc_value_is_true(esc_api_member(call, object, name, ESC_BOOL));
}

bool esc_api_is_sdk(const struct esc_api_call *call, const char *language,
		    struct esc_str *ret_version) {
	struct esc_str agent = esc_fields_get(call->http->headers, "user-agent"), own, version;
	if (!esc_str_starts(agent, "esc-sdk/"))
		return false;
	esc_str_cut(esc_str_from(agent, strlen("esc-sdk/")), '/', &own, &version);
	if (ret_version)
		*ret_version = esc_str_from(version, esc_str_starts(version, "v"));
	return esc_str_is(own, language);
}

int esc_api_no_content(const struct esc_api_call *call, int outcome) {
	if (outcome == 0)
		call->http->status = 204;
	return outcome;
}

int esc_api_describe(const struct esc_api_call *call, struct esc_record *ret) {
	const struct esc_describe_args args = { .name = call->ref.name, .rights = ESC_READ };
	return ESC_API_RUN(call, esc_describe_op, &args, ret);
}
