/* Every provider and rotator that escfs has. */
#pragma once

#include "client/http/network.h"
#include "client/providers/endpoints.h"
#include "client/providers/plugin/rules.h"
#include "core/service/provider/provider.h"

/* What the administrator has set. It is the `setup` of each call. */
struct esc_provider_setup {
	struct esc_network network;
	struct esc_endpoints endpoints;
	struct esc_plugins plugins;
	const struct esc_peer *peer; /* set only in a key service's own copy */
};

/* The setup must outlive the table. */
struct esc_providers esc_provider_table(const struct esc_provider_setup *setup);

extern const struct esc_provider esc_aws_login;
extern const struct esc_provider esc_aws_secrets;
extern const struct esc_provider esc_aws_parameter_store;
extern const struct esc_provider esc_azure_login;
extern const struct esc_provider esc_azure_secrets;
extern const struct esc_provider esc_gcp_login;
extern const struct esc_provider esc_gcp_secrets;
extern const struct esc_provider esc_vault_login;
extern const struct esc_provider esc_vault_secrets;
extern const struct esc_provider esc_1password_secrets;
extern const struct esc_provider esc_oidc_token;
extern const struct esc_provider esc_external_provider;
extern const struct esc_provider esc_password_rotator;
extern const struct esc_provider esc_passphrase_rotator;
extern const struct esc_provider esc_aws_iam_rotator;
extern const struct esc_provider esc_postgres_rotator;
extern const struct esc_provider esc_external_rotator;
