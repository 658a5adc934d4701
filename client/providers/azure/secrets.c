/* fn::open::azure-secrets: secrets of one Key Vault. */
#include "client/providers/common/entries.h"
#include "client/providers/common/schemas.h"
#include "client/providers/common/vendor.h"
#include "core/lang/value/fields.h"

struct vault {
	struct esc_str url, token;
};

static const char *validate_inputs(const struct esc_value *inputs) {
	const struct esc_value *login = esc_field(inputs, "login");
	return !login || esc_has_one_of(login, "clientSecret", "oidc")
		       ? NULL
		       : "login needs either clientSecret or oidc";
}

static int get_token(const struct esc_invocation *call, struct esc_str *ret, struct esc_err *err) {
	const struct esc_value *login = esc_field(call->inputs, "login");
	struct esc_str secret = esc_field_text(login, "clientSecret");
	struct esc_str assertion = esc_field_text(login, "oidc.token");
	ESC_BUF(url);
	ESC_BUF(scope);
	int rc = esc_vendor_url(call, ESC_AZURE_AUTHORITY, ESC_STR(""), &url, err);
	if (rc == 0)
		rc = esc_vendor_url(call, ESC_AZURE_VAULT_RESOURCE, ESC_STR(""), &scope, err);
	if (rc < 0)
		return rc;
	esc_buf_putc(&url, '/');
	esc_url_add(&url, esc_field_text(login, "tenantId"));
	esc_buf_puts(&url, "/oauth2/v2.0/token");
	esc_buf_puts(&scope, "/.default");

	ESC_BUF(form);
	esc_form_add(&form, "grant_type", ESC_STR("client_credentials"));
	esc_form_add(&form, "client_id", esc_field_text(login, "clientId"));
	esc_form_add(&form, "scope", esc_buf_to_arena(&scope, call->arena));
	esc_form_add(&form, "client_secret", secret);
	esc_form_add(&form, "client_assertion", assertion);
	if (assertion.ptr)
		esc_form_add(&form, "client_assertion_type",
			     ESC_STR("urn:ietf:params:oauth:client-assertion-type:jwt-bearer"));
	return esc_vendor_access_token(call, &url, &form, (struct esc_str[]){ secret, assertion },
				       ret, err);
}

static int read_secret(struct esc_invocation *call, const struct esc_value *entry,
		       const void *context, struct esc_err *err) {
	const struct vault *vault = context;
	ESC_BUF(url);
	esc_buf_add(&url, vault->url);
	esc_buf_puts(&url, "/secrets/");
	esc_url_add(&url, esc_field_text(entry, "name"));
	esc_buf_putc(&url, '/');
	esc_url_add(&url, esc_field_text(entry, "version"));
	esc_buf_puts(&url, "?api-version=7.5");
	const struct esc_value *reply;
	struct esc_str text;
	int rc = esc_vendor_get(call, &url, vault->token, &reply, err);
	if (rc == 0)
		rc = esc_vendor_text(reply, "value", &text, err);
	if (rc == 0)
		call->value = esc_secret_string(call->arena, text);
	return rc;
}

static int read_secrets(struct esc_invocation *call, struct esc_err *err) {
	ESC_BUF(url);
	int rc = esc_vendor_url(call, ESC_AZURE_VAULT, esc_field_text(call->inputs, "vault"), &url,
				err);
	if (rc < 0)
		return rc;
	struct vault vault = { esc_buf_to_arena(&url, call->arena) };
	rc = get_token(call, &vault.token, err);
	return rc < 0 ? esc_fail(err, rc, "cannot log in")
		      : esc_entries_read(call, "get", read_secret, &vault, err);
}

#define LOGIN                                                                                      \
	SCHEMA_LOGIN(                                                                              \
		SCHEMA_NAMES("clientId", "tenantId"), NAME_FIELD("clientId"),                      \
		NAME_FIELD("tenantId"), NAME_FIELD("clientSecret"),                                \
		SCHEMA_FIELD("oidc", SCHEMA_LOGIN(SCHEMA_NAMES("token"), NAME_FIELD("token"))))
#define ENTRY SCHEMA_OBJECT(SCHEMA_NAMES("name"), NAME_FIELD("name"), STRING_FIELD("version"))

const struct esc_provider esc_azure_secrets = {
	.name = "azure-secrets",
	.inputs = SCHEMA_OBJECT(SCHEMA_NAMES("login", "vault", "get"), SCHEMA_FIELD("login", LOGIN),
				SCHEMA_FIELD("vault", SCHEMA_PATTERN("^[A-Za-z0-9-]{3,24}$")),
				SCHEMA_FIELD("get", SCHEMA_ENTRIES(ENTRY))),
	.outputs = SCHEMA_MAP_OF(SCHEMA_STRING),
	.open = read_secrets,
	.validate_inputs = validate_inputs,
	.output_shape = esc_output_shape_from_get,
};
