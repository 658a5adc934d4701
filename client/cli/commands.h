/* Every command. */
#pragma once

#include "client/cli/edit/provider.h"

extern const struct esc_command esc_command_mount;
extern const struct esc_command esc_command_unmount;
extern const struct esc_command esc_command_status;

/* In the order of the help. */
#define ESC_MOUNT_COMMANDS &esc_command_mount, &esc_command_unmount, &esc_command_status

extern const struct esc_command esc_command_open;
extern const struct esc_command esc_command_run;
extern const struct esc_command esc_command_eval;
extern const struct esc_command esc_command_apply;
extern const struct esc_command esc_command_env_get;
extern const struct esc_command esc_command_env_diff;

/* In the order of the help. */
#define ESC_SHOW_COMMANDS                                                                          \
	&esc_command_open, &esc_command_run, &esc_command_eval, &esc_command_apply,                \
		&esc_command_env_get, &esc_command_env_diff

extern const struct esc_command esc_command_export;
extern const struct esc_command esc_command_watch;

/* In the order of the help. */
#define ESC_FOLLOW_COMMANDS &esc_command_export, &esc_command_watch

extern const struct esc_flag_spec esc_flag_replace_state;

extern const struct esc_command esc_command_env_init;
extern const struct esc_command esc_command_env_edit;
extern const struct esc_command esc_command_env_set;
extern const struct esc_command esc_command_env_rm;
extern const struct esc_command esc_command_env_import;
extern const struct esc_command esc_command_env_encrypt;

/* In the order of the help. */
#define ESC_EDIT_COMMANDS                                                                          \
	&esc_command_env_init, &esc_command_env_edit, &esc_command_env_set, &esc_command_env_rm,   \
		&esc_command_env_import, &esc_command_env_encrypt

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

extern const struct esc_command esc_command_env_rotate;
extern const struct esc_command esc_command_env_schedule_new;
extern const struct esc_command esc_command_env_schedule_edit;
extern const struct esc_command esc_command_env_schedule_list;
extern const struct esc_command esc_command_env_schedule_get;
extern const struct esc_command esc_command_env_schedule_history;
extern const struct esc_command esc_command_env_schedule_remove;
extern const struct esc_command esc_command_env_schedule_modify;
extern const struct esc_command esc_command_env_schedule_delete;

/* In the order of the help. */
#define ESC_ROTATION_COMMANDS                                                                      \
	&esc_command_env_rotate, &esc_command_env_schedule_new, &esc_command_env_schedule_edit,    \
		&esc_command_env_schedule_list, &esc_command_env_schedule_get,                     \
		&esc_command_env_schedule_history, &esc_command_env_schedule_remove,               \
		&esc_command_env_schedule_modify, &esc_command_env_schedule_delete

extern const struct esc_command esc_command_login, esc_command_logout;

/* In the order of the help. */
#define ESC_ACCOUNT_COMMANDS &esc_command_login, &esc_command_logout

extern const struct esc_command esc_command_serve, esc_command_token_new, esc_command_token_ls,
	esc_command_token_rm;

/* In the order of the help. */
#define ESC_SERVE_COMMANDS                                                                         \
	&esc_command_serve, &esc_command_token_new, &esc_command_token_ls, &esc_command_token_rm

extern const struct esc_command esc_command_key_show, esc_command_key_new, esc_command_key_rotate;

/* In the order of the help. */
#define ESC_KEY_COMMANDS &esc_command_key_show, &esc_command_key_new, &esc_command_key_rotate

extern const struct esc_command esc_command_backup, esc_command_restore, esc_command_migrate,
	esc_command_check, esc_command_upgrade;

/* In the order of the help. */
#define ESC_TRANSFER_COMMANDS                                                                      \
	&esc_command_backup, &esc_command_restore, &esc_command_migrate, &esc_command_check,       \
		&esc_command_upgrade
