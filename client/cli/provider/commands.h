/* The commands that set up logins. */
#pragma once

#include "client/cli/provider/login.h"

extern const struct esc_login_command esc_command_aws_static, esc_command_aws_oidc,
	esc_command_azure_static, esc_command_azure_oidc, esc_command_gcp_static,
	esc_command_gcp_oidc;
extern const struct esc_command esc_command_oidc_ls, esc_command_oidc_publish, esc_command_oidc_pem,
	esc_command_oidc_rotate;

/* In the order of the help. */
#define ESC_PROVIDER_COMMANDS                                                                      \
	&esc_command_aws_static.command, &esc_command_aws_oidc.command,                            \
		&esc_command_azure_static.command, &esc_command_azure_oidc.command,                \
		&esc_command_gcp_static.command, &esc_command_gcp_oidc.command,                    \
		&esc_command_oidc_ls, &esc_command_oidc_publish, &esc_command_oidc_pem,            \
		&esc_command_oidc_rotate
