/* Refuses the parts of a request that its route would ignore. The sender may rely on any of them,
 * and would take the reply for the answer to another question. */
#include "core/api/esc/call.h"

/* What browsers' scripts add to get past a cache. */
#define CACHE_BUSTER "_"

static bool is_listed(const char *list, struct esc_str name, bool in_any_case) {
	for (struct esc_str each, rest = esc_str_of(list ? list : ""); rest.len;) {
		esc_str_cut(rest, ' ', &each, &rest);
		if (each.len == name.len &&
		    (in_any_case ? strncasecmp : strncmp)(each.ptr, name.ptr, name.len) == 0)
			return true;
	}
	return false;
}

static void check_query(struct esc_api_call *call, const char *known) {
	struct esc_fields query = call->http->query;
	for (size_t i = 0; i < query.count && !call->error; i++) {
		struct esc_field field = query.items[i];
		if (!field.value.len || esc_str_is(field.name, CACHE_BUSTER))
			continue;
		if (!is_listed(known, field.name, false))
			esc_api_reject(call,
				       "escfs has no parameter %s on this route, which takes %s%s",
				       ESC_QUOTE(field.name), known ? "only: " : "none",
				       known ? known : "");
		else if (!esc_str_eq(
				 field.value,
				 esc_api_query(call, esc_arena_copy(call->arena, field.name).ptr)))
			esc_api_reject(call, "the parameter %s has two values",
				       ESC_QUOTE(field.name));
	}
}

/* Go's clients send such a value for a member that they have not set. */
static bool is_zero(const struct esc_value *value) {
	if (esc_value_is_container(value))
		return !value->count;
	if (value->kind == ESC_NUMBER)
		return esc_str_is(value->text, "0");
	return value->kind == ESC_STRING ? !value->text.len : !esc_value_is_true(value);
}

static bool is_repeated(const struct esc_value *object, size_t index, const char *name) {
	for (size_t i = 0; i < index; i++)
		if (object->members[i].value->kind != ESC_NULL &&
		    esc_str_is_nocase(object->members[i].key, name))
			return true;
	return false;
}

static void check_members(struct esc_api_call *call, const struct esc_value *object,
			  const char *outer, const char *known) {
	for (size_t i = 0; i < object->count && !call->error; i++) {
		const struct esc_value *value = object->members[i].value;
		if (is_zero(value))
			continue;
		struct esc_str key = esc_arena_copy(call->arena, object->members[i].key);
		struct esc_str name =
			outer ? esc_arena_printf(call->arena, "%s.%s", outer, key.ptr) : key;
		if (!is_listed(known, name, true) || strlen(key.ptr) != key.len ||
		    strchr(key.ptr, '.'))
			esc_api_reject(call, "escfs has no member %s in the body of this route",
				       ESC_QUOTE(name));
		else if (is_repeated(object, i, key.ptr))
			esc_api_reject(call, "the member %s has two values", ESC_QUOTE(name));
		else if (value->kind == ESC_OBJECT && !outer)
			check_members(call, value, name.ptr, known);
	}
}

static void check_body(struct esc_api_call *call, const char *known) {
	struct esc_str body = esc_str_trim(call->http->body);
	if (known)
		check_members(call, esc_api_body(call), NULL, known);
	else if (body.len && !esc_str_is(body, "{}") && !esc_str_is(body, "null"))
		esc_api_reject(call, "this route takes no body");
}

/* A read that ignores one only sends what its client has, so just the changes are refused. */
static void check_preconditions(struct esc_api_call *call, bool takes_tag) {
	static const struct {
		const char *header;
		bool is_tag;
	} conditions[] = {
		{ "etag", true },
		{ "if-match", true },
		{ "if-none-match" },
		{ "if-unmodified-since" },
	};
	const char *method = call->http->method;
	if (strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0)
		return;
	for (size_t i = 0; i < ESC_COUNT(conditions); i++) {
		struct esc_str value = esc_fields_get(call->http->headers, conditions[i].header);
		if (value.len && !(conditions[i].is_tag && (takes_tag || esc_str_is(value, "*"))))
			esc_api_reject(call,
				       "this route cannot honour the header %s; only a save "
				       "takes a precondition, in If-Match",
				       conditions[i].header);
	}
}

void esc_api_refuse_unknown_inputs(struct esc_api_call *call, const struct esc_api_inputs *inputs) {
	check_query(call, inputs->query);
	check_preconditions(call, inputs->takes_precondition);
	if (!inputs->takes_definition)
		check_body(call, inputs->members);
}
