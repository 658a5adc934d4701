#include "client/providers/table.h"

#include "client/providers/plugin/plugin.h"

static const struct esc_provider *const built_in[] = {
	&esc_aws_login,         &esc_aws_secrets,        &esc_aws_parameter_store,
	&esc_azure_login,       &esc_azure_secrets,      &esc_gcp_login,
	&esc_gcp_secrets,       &esc_vault_login,        &esc_vault_secrets,
	&esc_1password_secrets, &esc_oidc_token,         &esc_external_provider,
	&esc_password_rotator,  &esc_passphrase_rotator, &esc_aws_iam_rotator,
	&esc_postgres_rotator,  &esc_external_rotator,
};

struct esc_providers esc_provider_table(const struct esc_provider_setup *setup) {
	return (struct esc_providers){ .items = built_in,
				       .count = ESC_COUNT(built_in),
				       .find_other = esc_plugin_find,
				       .setup = setup };
}
