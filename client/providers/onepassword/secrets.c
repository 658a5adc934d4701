/* fn::open::1password-secrets. */
#include "client/providers/common/entries.h"
#include "client/providers/common/schemas.h"
#include "client/providers/onepassword/reference.h"
#include "core/lang/value/fields.h"

#define BAD_REFERENCE "a ref must be op://VAULT/ITEM/FIELD or op://VAULT/ITEM/SECTION/FIELD"

static void parse_query(struct esc_str query, struct esc_1password_ref *reference) {
	for (struct esc_str pair, name, value; query.len;) {
		esc_str_cut(query, '&', &pair, &query);
		esc_str_cut(pair, '=', &name, &value);
		if (esc_str_is_nocase(name, "attribute") || esc_str_is_nocase(name, "attr"))
			reference->attribute = value;
		else
			reference->has_other_query = true;
	}
	reference->is_one_time_code = esc_str_is_nocase(reference->attribute, "otp") ||
				      esc_str_is_nocase(reference->attribute, "totp");
}

/* The schema has already checked that the text starts with op://. */
static bool parse(struct esc_str text, struct esc_1password_ref *ret) {
	*ret = (struct esc_1password_ref){ .text = text };
	struct esc_str path, query;
	esc_str_cut(esc_str_from(text, strlen("op://")), '?', &path, &query);
	parse_query(query, ret);
	esc_str_cut(path, '/', &ret->vault, &path);
	esc_str_cut(path, '/', &ret->item, &path);
	if (esc_str_cut(path, '/', &ret->field, &path)) {
		ret->section = ret->field;
		if (esc_str_cut(path, '/', &ret->field, &path) || !ret->section.len)
			return false;
	}
	return ret->vault.len && ret->item.len && ret->field.len &&
	       !memchr(text.ptr, '\0', text.len);
}

static const char *validate_inputs(const struct esc_value *inputs) {
	const struct esc_value *login = esc_field(inputs, "login"), *get = esc_field(inputs, "get");
	if (login && (!esc_has_one_of(login, "serviceAccountToken", "connectToken") ||
		      !esc_has_one_of(login, "serviceAccountToken", "connectHost")))
		return "login needs either serviceAccountToken, or connectHost and connectToken";
	for (size_t i = 0; get && get->kind == ESC_OBJECT && i < get->count; i++) {
		struct esc_str text = esc_field_text(get->members[i].value, "ref");
		if (text.ptr && !parse(text, &(struct esc_1password_ref){ 0 }))
			return BAD_REFERENCE;
	}
	return NULL;
}

static int read_secret(struct esc_invocation *call, const struct esc_value *entry,
		       const void *login, struct esc_err *err) {
	struct esc_1password_ref reference;
	if (!parse(esc_field_text(entry, "ref"), &reference))
		return esc_fail(err, -EINVAL, BAD_REFERENCE);
	struct esc_str bytes;
	int rc = esc_field(login, "connectHost")
			 ? esc_1password_read_by_connect(call, &reference, &bytes, err)
			 : esc_1password_read_by_op(call, &reference, &bytes, err);
	if (rc < 0)
		return rc;
	call->value = esc_secret_string(call->arena, bytes);
	if (reference.is_one_time_code)
		call->reuse = ESC_REUSE_NEVER;
	return 0;
}

static int read_secrets(struct esc_invocation *call, struct esc_err *err) {
	return esc_entries_read(call, "get", read_secret, esc_field(call->inputs, "login"), err);
}

#define LOGIN                                                                                      \
	SCHEMA_LOGIN(SCHEMA_NO_NAMES, NAME_FIELD("serviceAccountToken"),                           \
		     SCHEMA_FIELD("connectHost", SCHEMA_PATTERN("^https?://[^?#]+$")),             \
		     NAME_FIELD("connectToken"))
#define ENTRY SCHEMA_OBJECT(SCHEMA_NAMES("ref"), SCHEMA_FIELD("ref", SCHEMA_PATTERN("^op://")))

const struct esc_provider esc_1password_secrets = {
	.name = "1password-secrets",
	.inputs = SCHEMA_OBJECT(SCHEMA_NAMES("login", "get"), SCHEMA_FIELD("login", LOGIN),
				SCHEMA_FIELD("get", SCHEMA_ENTRIES(ENTRY))),
	.outputs = SCHEMA_MAP_OF(SCHEMA_STRING),
	.open = read_secrets,
	.validate_inputs = validate_inputs,
	.output_shape = esc_output_shape_from_get,
};
