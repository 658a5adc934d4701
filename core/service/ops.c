#include "core/service/ops.h"

/* Clients in the field depend on these. Add operations and members; rename and remove none. */
static const struct esc_op *const ops[] = {
	&esc_exists_op,
	&esc_list_op,
	&esc_describe_op,
	&esc_outline_op,
	&esc_history_op,

	&esc_definition_op,
	&esc_open_op,
	&esc_check_op,
	&esc_referrers_op,

	&esc_create_op,
	&esc_remove_op,
	&esc_remove_empty_op,
	&esc_protect_op,
	&esc_share_history_op,
	&esc_flush_op,
	&esc_label_op,
	&esc_clone_op,

	&esc_save_op,
	&esc_rollback_op,
	&esc_encrypt_op,
	&esc_edit_op,
	&esc_apply_op,

	&esc_tag_op,
	&esc_untag_op,
	&esc_retract_op,

	&esc_rotate_op,
	&esc_schedule_op,
	&esc_change_schedule_op,
	&esc_pause_schedule_op,

	&esc_change_access_op,
	&esc_grants_op,
	&esc_revoke_grant_op,
	&esc_take_over_grant_op,
	&esc_read_audit_op,
	&esc_verify_audit_op,
	&esc_wait_changes_op,

	&esc_oidc_keys_op,
	&esc_prepare_oidc_op,
	&esc_publish_oidc_op,
	&esc_rotate_oidc_op,

	&esc_new_token_op,
	&esc_tokens_op,
	&esc_remove_token_op,
};

const char esc_event_kinds[] =
	"open|read|check|create|save|clone|delete|tag|untag|retract|label|settings|access|revoke|"
	"regrant|provider|flush|rotate|rotator|schedule|oidc-create|oidc-list|oidc-publish|"
	"oidc-rotate|oidc-revoke|login|token-create|token-delete|token-expire|key|backup|restore|"
	"migrate|upgrade|repair|" ESC_EVENT_GAP;

const struct esc_op *esc_op_find(struct esc_str name) {
	for (size_t i = 0; i < ESC_COUNT(ops); i++)
		if (esc_str_is(name, ops[i]->name))
			return ops[i];
	return NULL;
}
