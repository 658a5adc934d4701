#include "client/providers/vault/api.h"

#include "core/lang/value/fields.h"

/* A lagging replica (412) and a sealed Vault (503) reject a request without acting on it. A
 * proxy's 503 may come after Vault has acted. A standby that cannot forward answers 307. */
static enum esc_http_failure classify(const struct esc_http_reply *reply) {
	bool is_vaults = esc_str_starts(reply->body, "{\"errors\":");
	if (reply->status == 412)
		return ESC_HTTP_THROTTLED;
	if (reply->status == 503 && is_vaults)
		return ESC_HTTP_UNAVAILABLE;
	return reply->status == 307 ? ESC_HTTP_TRANSIENT : ESC_HTTP_BY_STATUS;
}

static void explain(struct esc_buf *reason, const struct esc_http_reply *reply,
		    const struct esc_value *json) {
	const struct esc_value *warnings = esc_field(json, "warnings");
	esc_default_reason(reason, reply, json);
	if (reason->len || reply->status != 404)
		return;
	esc_buf_puts(reason, esc_field(json, "data.metadata") ? "the secret is deleted"
							      : "there is nothing at this path");
	/* This is where Vault says that a path lacks its data/. */
	if (warnings && warnings->kind == ESC_ARRAY && warnings->count &&
	    warnings->items[0]->kind == ESC_STRING) {
		esc_buf_puts(reason, ": ");
		esc_buf_add(reason, warnings->items[0]->text);
	}
}

int esc_vault_call(const struct esc_invocation *call, const struct esc_vault_request *request,
		   const struct esc_value **ret, struct esc_err *err) {
	ESC_BUF(url);
	esc_buf_add(&url,
		    esc_url_without_final_slashes(esc_field_text(request->server, "address")));
	esc_buf_puts(&url, "/v1");
	esc_url_add_path(&url, request->path);
	const struct esc_vendor_request sent = {
		.http = { .url = esc_buf_to_arena(&url, call->arena),
			  .headers = { { .name = "X-Vault-Token",
					 .value = request->token,
					 .is_secret = true },
				       { .name = "X-Vault-Namespace",
					 .value = esc_field_text(request->server, "namespace") },
				       { .name = "X-Vault-Request",
					 .value = ESC_STR("true") } }, /* an agent may insist */
			  .may_repeat = request->may_repeat,
			  .classify = classify,
			  .ca_variable = "VAULT_CACERT",
			  .ca_folder_variable = "VAULT_CAPATH" },
		.json = request->body,
		.explain = explain,
	};
	return esc_vendor_json(call, &sent, ret, err);
}
