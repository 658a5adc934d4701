#include "core/service/conn.h"

#include <stdlib.h>

#include "core/model/user.h"
#include "core/service/access/audit_log.h"
#include "core/service/audit/audit.h"

struct own_conn {
	struct esc_conn conn;
	struct esc_service *service;
	const struct esc_caller *caller;
	struct esc_user_name login;
};

/* The first two arguments of every operation. */
#define USER_AT(conn) ((struct own_conn *)(conn))->service, ((struct own_conn *)(conn))->caller

static int ask_exists(struct esc_conn *conn, const struct esc_name *name, struct esc_err *err) {
	return esc_name_exists(USER_AT(conn), name, err);
}

static int ask_list(struct esc_conn *conn, struct esc_arena *arena, struct esc_name **ret,
		    size_t *ret_count, struct esc_err *err) {
	return esc_env_list(USER_AT(conn), arena, ret, ret_count, err);
}

static int ask_describe(struct esc_conn *conn, const struct esc_name *name, enum esc_rights rights,
			struct esc_arena *arena, struct esc_record *ret, struct esc_err *err) {
	return esc_env_describe(USER_AT(conn), name, rights, arena, ret, err);
}

static int ask_history(struct esc_conn *conn, const struct esc_name *name, struct esc_arena *arena,
		       struct esc_record *ret_record, struct esc_history *ret,
		       struct esc_err *err) {
	return esc_env_history(USER_AT(conn), name, arena, ret_record, ret, err);
}

static int ask_definition(struct esc_conn *conn, const struct esc_ref *ref, bool decrypt,
			  struct esc_arena *arena, struct esc_stored *ret, struct esc_err *err) {
	return esc_env_definition(USER_AT(conn), ref, decrypt, arena, ret, err);
}

static int ask_open(struct esc_conn *conn, const struct esc_ref *ref,
		    const struct esc_open_options *wish, struct esc_arena *arena,
		    const struct esc_value **ret, struct esc_buf *diagnostics,
		    struct esc_err *err) {
	return esc_env_open(USER_AT(conn), ref, wish, arena, ret, diagnostics, err);
}

static int ask_check(struct esc_conn *conn, const struct esc_ref *ref, struct esc_deadline deadline,
		     struct esc_arena *arena, const struct esc_value **ret,
		     struct esc_buf *diagnostics, struct esc_err *err) {
	(void)deadline;
	return esc_env_check(USER_AT(conn), ref, arena, ret, diagnostics, err);
}

static int ask_referrers(struct esc_conn *conn, const struct esc_name *name, bool all_revisions,
			 struct esc_arena *arena, struct esc_referrers *ret, struct esc_err *err) {
	return esc_env_referrers(USER_AT(conn), name, all_revisions, arena, ret, err);
}

static int ask_create(struct esc_conn *conn, const struct esc_name *name,
		      const struct esc_definition *definition, struct esc_err *err) {
	return esc_env_create(USER_AT(conn), name, definition, err);
}

static int ask_save(struct esc_conn *conn, const struct esc_name *name,
		    const struct esc_definition *definition, struct esc_err *err) {
	return esc_env_save(USER_AT(conn), name, definition, err);
}

static int ask_edit(struct esc_conn *conn, const struct esc_name *name, esc_editor *editor,
		    void *context, struct esc_buf *diagnostics, struct esc_err *err) {
	return esc_env_edit(USER_AT(conn), name, editor, context, diagnostics, err);
}

static int ask_rollback(struct esc_conn *conn, const struct esc_ref *ref, bool replaces_state,
			struct esc_buf *diagnostics, struct esc_err *err) {
	return esc_env_rollback(USER_AT(conn), ref, replaces_state, diagnostics, err);
}

static int ask_encrypt(struct esc_conn *conn, const struct esc_name *name, struct esc_str plaintext,
		       struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	return esc_env_encrypt(USER_AT(conn), name, plaintext, arena, ret, err);
}

static int ask_apply(struct esc_conn *conn, const struct esc_application *application,
		     struct esc_err *err) {
	return esc_apply(USER_AT(conn), application, err);
}

static int ask_clone(struct esc_conn *conn, const struct esc_cloning *cloning,
		     struct esc_err *err) {
	return esc_env_clone(USER_AT(conn), cloning, err);
}

static int ask_remove(struct esc_conn *conn, const struct esc_name *name, struct esc_err *err) {
	return esc_env_delete(USER_AT(conn), name, err);
}

static int ask_remove_empty(struct esc_conn *conn, const struct esc_name *name,
			    struct esc_err *err) {
	return esc_env_delete_empty(USER_AT(conn), name, err);
}

static int ask_protect(struct esc_conn *conn, const struct esc_name *name, bool protect,
		       struct esc_err *err) {
	return esc_env_protect(USER_AT(conn), name, protect, err);
}

static int ask_share_history(struct esc_conn *conn, const struct esc_name *name, bool is_readable,
			     struct esc_err *err) {
	return esc_env_share_history(USER_AT(conn), name, is_readable, err);
}

static int ask_flush(struct esc_conn *conn, const struct esc_name *name, struct esc_err *err) {
	return esc_env_flush(USER_AT(conn), name, err);
}

static int ask_label(struct esc_conn *conn, const struct esc_name *name,
		     const struct esc_label_edit *edit, struct esc_err *err) {
	return esc_env_label(USER_AT(conn), name, edit, err);
}

static int ask_tag(struct esc_conn *conn, const struct esc_ref *ref,
		   const struct esc_version *target, struct esc_err *err) {
	return esc_env_tag(USER_AT(conn), ref, target, err);
}

static int ask_untag(struct esc_conn *conn, const struct esc_ref *ref, struct esc_err *err) {
	return esc_env_untag(USER_AT(conn), ref, err);
}

static int ask_retract(struct esc_conn *conn, const struct esc_retracting *retracting,
		       struct esc_err *err) {
	return esc_env_retract(USER_AT(conn), retracting, err);
}

static int ask_rotate(struct esc_conn *conn, struct esc_rotating *rotating, struct esc_err *err) {
	return esc_env_rotate(USER_AT(conn), rotating, err);
}

static int ask_schedule(struct esc_conn *conn, const struct esc_name *name, const char *id,
			struct esc_arena *arena, struct esc_schedule *ret, struct esc_err *err) {
	return esc_schedule_get(USER_AT(conn), name, id, arena, ret, err);
}

static int ask_change_schedule(struct esc_conn *conn, struct esc_scheduling *scheduling,
			       struct esc_err *err) {
	return esc_schedule_change(USER_AT(conn), scheduling, err);
}

static int ask_revise_access(struct esc_conn *conn, const struct esc_name *name,
			     esc_access_editor *editor, void *context, struct esc_err *err) {
	return esc_access_revise(USER_AT(conn), name, editor, context, err);
}

static int ask_grants(struct esc_conn *conn, const struct esc_name *name, struct esc_arena *arena,
		      struct esc_standing_grant **ret, size_t *ret_count, struct esc_err *err) {
	return esc_grants_list(USER_AT(conn), name, arena, ret, ret_count, err);
}

static int ask_revoke_grant(struct esc_conn *conn, const struct esc_name *name,
			    const struct esc_name *importer, struct esc_err *err) {
	return esc_grant_revoke(USER_AT(conn), name, importer, err);
}

static int ask_take_over_grant(struct esc_conn *conn, const struct esc_name *name,
			       const struct esc_name *importer, struct esc_err *err) {
	return esc_grant_take_over(USER_AT(conn), name, importer, err);
}

static int ask_read_audit(struct esc_conn *conn, const struct esc_name *name, int64_t since,
			  esc_event_visitor *visit, void *context, struct esc_err *err) {
	return esc_audit_read(USER_AT(conn), name, since, visit, context, err);
}

static int ask_verify_audit(struct esc_conn *conn, uint64_t *ret_count, struct esc_err *err) {
	return esc_audit_verify(USER_AT(conn), ret_count, err);
}

static int ask_oidc_keys(struct esc_conn *conn, struct esc_arena *arena, struct esc_issuers *ret,
			 struct esc_err *err) {
	return esc_oidc_list(USER_AT(conn), arena, ret, err);
}

static int ask_publish_oidc(struct esc_conn *conn, esc_oidc_publisher *publisher, void *context,
			    struct esc_err *err) {
	return esc_oidc_publish(USER_AT(conn), publisher, context, err);
}

static int ask_rotate_oidc(struct esc_conn *conn, enum esc_oidc_rotation how, struct esc_err *err) {
	return esc_oidc_rotate(USER_AT(conn), how, err);
}

static int ask_new_token(struct esc_conn *conn, const struct esc_token_options *wish,
			 struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	return esc_token_issue(USER_AT(conn), wish, arena, ret, err);
}

static int ask_tokens(struct esc_conn *conn, struct esc_arena *arena, struct esc_tokens *ret,
		      struct esc_err *err) {
	return esc_tokens_list(USER_AT(conn), arena, ret, err);
}

static int ask_remove_token(struct esc_conn *conn, const char *name, const uid_t *uid,
			    struct esc_err *err) {
	return esc_token_remove(USER_AT(conn), name, uid, err);
}

static void destroy(struct esc_conn *conn) {
	free(conn);
}

struct esc_conn *esc_conn_new(struct esc_service *service, const struct esc_caller *caller) {
	static const struct esc_conn_ops ops = {
		.exists = ask_exists,
		.list = ask_list,
		.describe = ask_describe,
		.history = ask_history,
		.definition = ask_definition,
		.open = ask_open,
		.check = ask_check,
		.referrers = ask_referrers,
		.create = ask_create,
		.save = ask_save,
		.edit = ask_edit,
		.rollback = ask_rollback,
		.encrypt = ask_encrypt,
		.apply = ask_apply,
		.clone = ask_clone,
		.remove = ask_remove,
		.remove_empty = ask_remove_empty,
		.protect = ask_protect,
		.share_history = ask_share_history,
		.flush = ask_flush,
		.label = ask_label,
		.tag = ask_tag,
		.untag = ask_untag,
		.retract = ask_retract,
		.rotate = ask_rotate,
		.schedule = ask_schedule,
		.change_schedule = ask_change_schedule,
		.revise_access = ask_revise_access,
		.grants = ask_grants,
		.revoke_grant = ask_revoke_grant,
		.take_over_grant = ask_take_over_grant,
		.read_audit = ask_read_audit,
		.verify_audit = ask_verify_audit,
		.oidc_keys = ask_oidc_keys,
		.publish_oidc = ask_publish_oidc,
		.rotate_oidc = ask_rotate_oidc,
		.new_token = ask_new_token,
		.tokens = ask_tokens,
		.remove_token = ask_remove_token,
		.destroy = destroy,
	};
	struct own_conn *own = malloc(sizeof(*own));
	if (!own)
		return NULL;
	*own = (struct own_conn){
		.conn = { .ops = &ops, .login = own->login.text, .default_org = own->login.text },
		.service = service,
		.caller = caller,
		.login = esc_user_name(caller->uid)
	};
	return &own->conn;
}
