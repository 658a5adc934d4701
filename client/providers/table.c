#include "client/providers/table.h"

#include "client/providers/plugin/plugin.h"

/* Each is defined in its own file, and is named nowhere else. */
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
