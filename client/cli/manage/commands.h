/* The commands for versions, access and the audit log. */
#pragma once

#include "client/cli/cli.h"

extern const struct esc_command esc_command_env_ls;
extern const struct esc_command esc_command_env_clone;
extern const struct esc_command esc_command_env_flush;
extern const struct esc_command esc_command_env_version;
extern const struct esc_command esc_command_env_version_history;
extern const struct esc_command esc_command_env_version_tag;
extern const struct esc_command esc_command_env_version_tag_ls;
extern const struct esc_command esc_command_env_version_tag_rm;
extern const struct esc_command esc_command_env_version_retract;
extern const struct esc_command esc_command_env_version_rollback;
extern const struct esc_command esc_command_env_tag;
extern const struct esc_command esc_command_env_tag_get;
extern const struct esc_command esc_command_env_tag_ls;
extern const struct esc_command esc_command_env_tag_mv;
extern const struct esc_command esc_command_env_tag_rm;
extern const struct esc_command esc_command_env_settings_get;
extern const struct esc_command esc_command_env_settings_set;
extern const struct esc_command esc_command_env_referrer_list;
extern const struct esc_command esc_command_env_access;
extern const struct esc_command esc_command_env_access_grants;
extern const struct esc_command esc_command_env_access_revoke;
extern const struct esc_command esc_command_env_access_regrant;
extern const struct esc_command esc_command_audit;
extern const struct esc_command esc_command_audit_verify;

/* In the order of the help. */
#define ESC_MANAGE_COMMANDS                                                                        \
	&esc_command_env_ls, &esc_command_env_clone, &esc_command_env_flush,                       \
		&esc_command_env_version, &esc_command_env_version_history,                        \
		&esc_command_env_version_tag, &esc_command_env_version_tag_ls,                     \
		&esc_command_env_version_tag_rm, &esc_command_env_version_retract,                 \
		&esc_command_env_version_rollback, &esc_command_env_tag, &esc_command_env_tag_get, \
		&esc_command_env_tag_ls, &esc_command_env_tag_mv, &esc_command_env_tag_rm,         \
		&esc_command_env_settings_get, &esc_command_env_settings_set,                      \
		&esc_command_env_referrer_list, &esc_command_env_access,                           \
		&esc_command_env_access_grants, &esc_command_env_access_revoke,                    \
		&esc_command_env_access_regrant, &esc_command_audit, &esc_command_audit_verify
