/* fn::open::vault-secrets: reads paths of any secrets engine. */
#include "client/providers/common/entries.h"
#include "client/providers/common/redactor.h"
#include "client/providers/vault/api.h"
#include "core/lang/value/fields.h"

#define SCHEMA_SESSION                                                                             \
	SCHEMA_LOGIN(SCHEMA_NAMES("address", "token"),                                             \
		     SCHEMA_FIELD("address", SCHEMA_VAULT_ADDRESS), NAME_FIELD("token"),           \
		     STRING_FIELD("namespace"))
#define SCHEMA_READ SCHEMA_OBJECT(SCHEMA_NAMES("path"), NAME_FIELD("path"), STRING_FIELD("field"))

/* Whether a read only fetches, as in either version of KV, under a mount of any depth. Vault's
 * engines that mint a credential on a read have one of these words before the role's name. */
static bool is_idempotent(struct esc_str path) {
	static const char minting[] =
		"creds impersonated-account key roleset static-account sts token";
	struct esc_str segment;
	(void)esc_str_cut(path, '/', &segment, &path); /* the mount's name, or its start */
	while (esc_str_cut(path, '/', &segment, &path) && !esc_str_is(segment, "data"))
		if (esc_str_is_among(segment, minting))
			return false;
	return true;
}

/* KV version 1 gives a lease_duration without a lease: that is advice, and no expiry. */
static void set_expiry(struct esc_invocation *call, const struct esc_value *reply, int64_t start) {
	int64_t token_ends;
	if (!esc_field_text(reply, "lease_id").len ||
	    !esc_field_lifetime(reply, "lease_duration", start, &call->expires))
		return;
	/* Vault revokes a lease with the token that took it. */
	if (esc_field_time(call->inputs, "login.expiration", &token_ends))
		call->expires = ESC_MIN(call->expires, token_ends);
}

static int select_field(struct esc_invocation *call, const struct esc_value *data,
			struct esc_str field, struct esc_err *err) {
	const struct esc_value *value = field.len ? esc_value_member(data, field) : data;
	if (!value)
		value = esc_value_member(esc_field(data, "data"), field);
	call->value = esc_as_secret(call->arena, value);
	if (value)
		return 0;
	ESC_REDACTOR(redactor, esc_arena_printf(call->arena, "unknown field %s", ESC_QUOTE(field)));
	return esc_redactor_fail(&redactor, call, -ENOENT, err);
}

static int read_path(struct esc_invocation *call, const struct esc_value *entry, const void *login,
		     struct esc_err *err) {
	struct esc_str path = esc_field_text(entry, "path");
	const struct esc_vault_request request = { .server = login,
						   .path = path,
						   .token = esc_field_text(login, "token"),
						   .may_repeat = is_idempotent(path) };
	const struct esc_value *reply;
	int64_t start = esc_clock_wall();
	int rc = esc_vault_call(call, &request, &reply, err);
	if (rc < 0)
		return rc;
	if (!esc_field(reply, "data"))
		return esc_fail(err, -EPROTO, "the reply has no data");
	set_expiry(call, reply, start);
	return select_field(call, esc_field(reply, "data"), esc_field_text(entry, "field"), err);
}

static int read_paths(struct esc_invocation *call, struct esc_err *err) {
	return esc_entries_read(call, "read", read_path, esc_field(call->inputs, "login"), err);
}

const struct esc_provider esc_vault_secrets = {
	.name = "vault-secrets",
	.inputs =
		SCHEMA_OBJECT(SCHEMA_NAMES("login", "read"), SCHEMA_FIELD("login", SCHEMA_SESSION),
			      SCHEMA_FIELD("read", SCHEMA_ENTRIES(SCHEMA_READ))),
	.outputs = SCHEMA_ANY_OBJECT,
	.open = read_paths,
	.output_shape = esc_output_shape_from_read,
};
