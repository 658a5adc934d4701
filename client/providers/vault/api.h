/* Calls to HashiCorp Vault. Ownership and threads are as in common/vendor.h. */
#pragma once

#include "client/providers/common/schemas.h"
#include "client/providers/common/vendor.h"

#define SCHEMA_VAULT_ADDRESS SCHEMA_PATTERN("^https?://[^/?#@]+/*$")

struct esc_vault_request {
	const struct esc_value *server; /* an object with an `address`, and perhaps a `namespace` */
	struct esc_str path;            /* under /v1, not escaped */
	struct esc_str token;
	const struct esc_value *body; /* NULL for a GET */
	bool may_repeat;
};

int esc_vault_call(const struct esc_invocation *call, const struct esc_vault_request *request,
		   const struct esc_value **ret, struct esc_err *err);
