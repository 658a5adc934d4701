#include "core/service/oidc/subject.h"

#include "core/base/utf8.h"

#define CURRENT "currentEnvironment.name"
#define ROOT "rootEnvironment.name"
#define ORG "pulumi.organization.login"

const char *esc_subject_validate(const struct esc_value *attributes) {
	if (!attributes || attributes->kind != ESC_ARRAY || !attributes->count ||
	    attributes->flags & ESC_HOLDS_UNKNOWN)
		return NULL;
	bool names_declarer = false;
	for (size_t i = 0; i < attributes->count; i++) {
		const struct esc_value *item = attributes->items[i];
		if (item->kind != ESC_STRING)
			return "subjectAttributes must be a list of strings";
		names_declarer |= esc_str_is(item->text, CURRENT);
		for (size_t k = 0; k < i; k++)
			if (esc_str_eq(item->text, attributes->items[k]->text))
				return "subjectAttributes lists an attribute twice";
	}
	return names_declarer ? NULL
			      : "subjectAttributes must include " CURRENT
				", or any other environment could get the same subject";
}

const char *esc_subject_environment(const struct esc_name *name) {
	const char *whole = esc_name_from(name, ESC_PROJECT);
	return esc_str_starts(esc_str_of(whole), ESC_DEFAULT_PROJECT "/")
		       ? esc_name_from(name, ESC_ENV)
		       : whole;
}

struct esc_str esc_subject_context(const struct esc_invocation *call, const char *path) {
	const struct esc_value *value = call->context;
	for (struct esc_str key, rest = esc_str_of(path); rest.len;) {
		esc_str_cut(rest, '.', &key, &rest);
		value = esc_value_member(value, key);
	}
	return value && value->kind == ESC_STRING ? value->text : ESC_STR("");
}

/* A colon would start another attribute, and JSON writes all bytes that are not UTF-8 alike. */
static bool is_plain(struct esc_str text) {
	for (size_t i = 0; i < text.len; i++)
		if (text.ptr[i] == ':' || (unsigned char)text.ptr[i] < ' ')
			return false;
	return esc_utf8_is_valid(text);
}

static int add_of_caller(const struct esc_invocation *call, const char *attribute,
			 struct esc_buf *subject, struct esc_err *err) {
	if (call->is_shared)
		return esc_fail(
			err, -EPERM,
			"the subject attribute %s is refused through a mount, whose readers "
			"share one result; use `escfs open` or `escfs run`",
			attribute);
	struct esc_str text = esc_subject_context(call, attribute);
	if (!text.len)
		return esc_fail(err, -EINVAL,
				"the subject attribute %s has no value for this caller", attribute);
	if (!is_plain(text))
		return esc_fail(err, -EINVAL,
				"the subject attribute %s must be UTF-8 with no colon and no "
				"control character",
				attribute);
	esc_buf_add(subject, text);
	return 0;
}

/* Environments are named as they are stored: the context names one as its import spells it. */
static int add_attribute(const struct esc_invocation *call, struct esc_str attribute,
			 struct esc_buf *subject, struct esc_err *err) {
	static const char *const of_caller[] = { "pulumi.user.login", "pulumi.token.type",
						 "pulumi.token.team" };
	esc_buf_printf(subject, ":%.*s:", (int)attribute.len, attribute.ptr);
	for (size_t i = 0; i < ESC_COUNT(of_caller); i++)
		if (esc_str_is(attribute, of_caller[i]))
			return add_of_caller(call, of_caller[i], subject, err);
	if (esc_str_is(attribute, CURRENT))
		esc_buf_puts(subject, esc_subject_environment(&call->declarer.name));
	else if (esc_str_is(attribute, ROOT))
		esc_buf_puts(subject, esc_subject_environment(&call->root.name));
	else if (esc_str_is(attribute, ORG))
		esc_buf_puts(subject, esc_name_ancestor(&call->declarer.name, ESC_ORG).text);
	else
		return esc_fail(err, -EINVAL, "subjectAttributes lists an unknown attribute");
	return 0;
}

int esc_subject_make(const struct esc_invocation *call, const struct esc_value *attributes,
		     struct esc_str *ret, struct esc_err *err) {
	const char *objection = esc_subject_validate(attributes);
	if (objection)
		return esc_fail(err, -EINVAL, "%s", objection);
	if (attributes && (attributes->kind != ESC_ARRAY || attributes->flags & ESC_HOLDS_UNKNOWN))
		return esc_fail(err, -EINVAL, "subjectAttributes must be a list of known strings");
	ESC_BUF(subject);
	struct esc_name org = esc_name_ancestor(&call->declarer.name, ESC_ORG);
	size_t count = attributes ? attributes->count : 0;
	if (count)
		esc_buf_printf(&subject, "pulumi:environments:" ORG ":%s", org.text);
	else
		esc_buf_printf(&subject, "pulumi:environments:org:%s:env:%s", org.text,
			       esc_subject_environment(&call->declarer.name));
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < count; i++)
		rc = add_attribute(call, attributes->items[i]->text, &subject, err);
	*ret = esc_buf_to_arena(&subject, call->arena);
	return rc;
}
