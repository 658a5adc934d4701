/* Each operation packs a parcel, sends it and unpacks it. */
#include "client/remote/rpc/conn.h"

#include <stdlib.h>

#include "client/remote/rpc/call.h"
#include "client/remote/rpc/dialogues.h"

/* For an operation that gives nothing back. */
#define SEND(operation, ...)                                                                       \
	esc_native_call(conn, (operation), &(struct esc_parcel){ __VA_ARGS__ }, NULL, err)

/* A save starts its diagnostics afresh. */
static struct esc_buf *emptied(struct esc_buf *diagnostics) {
	esc_buf_done(diagnostics);
	return diagnostics;
}

static int ask_exists(struct esc_conn *conn, const struct esc_name *name, struct esc_err *err) {
	struct esc_parcel it = { .ref = { *name } };
	int rc = esc_native_call(conn, ESC_OP_EXISTS, &it, NULL, err);
	return rc < 0 ? rc : it.exists;
}

static int ask_list(struct esc_conn *conn, struct esc_arena *arena, struct esc_name **ret,
		    size_t *ret_count, struct esc_err *err) {
	struct esc_parcel it = { 0 };
	int rc = esc_native_call(conn, ESC_OP_LIST, &it, arena, err);
	*ret = it.names;
	*ret_count = rc == 0 ? it.name_count : 0;
	return rc;
}

static int fetch_record(struct esc_conn *conn, enum esc_op operation, struct esc_parcel *it,
			struct esc_arena *arena, struct esc_record *ret, struct esc_err *err) {
	it->record = (struct esc_record){ .name = it->ref.name, .key = ESC_STR("") };
	int rc = esc_native_call(conn, operation, it, arena, err);
	if (rc == 0)
		*ret = it->record;
	return rc;
}

static int ask_describe(struct esc_conn *conn, const struct esc_name *name, enum esc_rights rights,
			struct esc_arena *arena, struct esc_record *ret, struct esc_err *err) {
	struct esc_parcel it = { .ref = { *name }, .rights = rights };
	return fetch_record(conn, ESC_OP_DESCRIBE, &it, arena, ret, err);
}

static int ask_outline(struct esc_conn *conn, const struct esc_name *name,
		       struct esc_deadline deadline, struct esc_arena *arena,
		       struct esc_record *ret, struct esc_err *err) {
	struct esc_parcel it = { .ref = { *name }, .wish.deadline = deadline };
	return fetch_record(conn, ESC_OP_OUTLINE, &it, arena, ret, err);
}

static int ask_history(struct esc_conn *conn, const struct esc_name *name, struct esc_arena *arena,
		       struct esc_record *ret_record, struct esc_history *ret,
		       struct esc_err *err) {
	struct esc_parcel it = { .ref = { *name } };
	int rc = fetch_record(conn, ESC_OP_HISTORY, &it, arena, ret_record, err);
	if (rc == 0)
		*ret = it.history;
	return rc;
}

static int ask_definition(struct esc_conn *conn, const struct esc_ref *ref, bool decrypt,
			  struct esc_arena *arena, struct esc_stored *ret, struct esc_err *err) {
	struct esc_parcel it = { .ref = *ref, .decrypt = decrypt };
	int rc = esc_native_call(conn, ESC_OP_DEFINITION, &it, arena, err);
	if (rc == 0)
		*ret = it.stored;
	return rc;
}

static int ask_open(struct esc_conn *conn, const struct esc_ref *ref,
		    const struct esc_open_options *wish, struct esc_arena *arena,
		    const struct esc_value **ret, struct esc_buf *diagnostics,
		    struct esc_err *err) {
	struct esc_parcel it = { .ref = *ref, .diagnostics = diagnostics };
	if (wish)
		it.wish = *wish;
	int rc = esc_native_call(conn, ESC_OP_OPEN, &it, arena, err);
	if (it.wish.ret_expires)
		*it.wish.ret_expires = it.expires;
	if (rc == 0)
		*ret = it.values;
	return rc;
}

static int ask_check(struct esc_conn *conn, const struct esc_ref *ref, struct esc_deadline deadline,
		     struct esc_arena *arena, const struct esc_value **ret,
		     struct esc_buf *diagnostics, struct esc_err *err) {
	struct esc_parcel it = { .ref = *ref,
				 .wish.deadline = deadline,
				 .diagnostics = diagnostics };
	int rc = esc_native_call(conn, ESC_OP_CHECK, &it, arena, err);
	if (rc == 0)
		*ret = it.values;
	return rc;
}

static int ask_referrers(struct esc_conn *conn, const struct esc_name *name, bool all_revisions,
			 struct esc_arena *arena, struct esc_referrers *ret, struct esc_err *err) {
	struct esc_parcel it = { .ref = { *name }, .all_revisions = all_revisions };
	int rc = esc_native_call(conn, ESC_OP_REFERRERS, &it, arena, err);
	if (rc == 0)
		*ret = it.referrers;
	return rc;
}

static int ask_wait_changes(struct esc_conn *conn, uint64_t since, struct esc_deadline deadline,
			    struct esc_arena *arena, struct esc_changes *ret, struct esc_err *err) {
	struct esc_parcel it = { .since = since, .wish.deadline = deadline };
	int rc = esc_native_call(conn, ESC_OP_WAIT_CHANGES, &it, arena, err);
	if (rc == 0)
		*ret = it.changes;
	return rc;
}

static int ask_create(struct esc_conn *conn, const struct esc_name *name,
		      const struct esc_definition *definition, struct esc_err *err) {
	if (!definition)
		return SEND(ESC_OP_CREATE, { *name });
	return SEND(ESC_OP_CREATE, { *name }, .definition = definition,
		    .diagnostics = emptied(definition->diagnostics),
		    .withheld = definition->withheld);
}

static int ask_save(struct esc_conn *conn, const struct esc_name *name,
		    const struct esc_definition *definition, struct esc_err *err) {
	struct esc_parcel it = { .ref = { *name },
				 .definition = definition,
				 .diagnostics = emptied(definition->diagnostics),
				 .withheld = definition->withheld };
	int rc = esc_native_call(conn, ESC_OP_SAVE, &it, NULL, err);
	if (rc == 0 && definition->base)
		definition->base->revision = it.revision;
	return rc;
}

static int ask_rollback(struct esc_conn *conn, const struct esc_ref *ref, bool replaces_state,
			struct esc_buf *diagnostics, struct esc_err *err) {
	return SEND(ESC_OP_ROLLBACK, *ref, .replaces_state = replaces_state,
		    .diagnostics = emptied(diagnostics));
}

static int ask_encrypt(struct esc_conn *conn, const struct esc_name *name, struct esc_str plaintext,
		       struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	struct esc_parcel it = { .ref = { *name }, .plaintext = plaintext };
	int rc = esc_native_call(conn, ESC_OP_ENCRYPT, &it, arena, err);
	if (rc == 0)
		*ret = it.ciphertext;
	return rc;
}

static int ask_apply(struct esc_conn *conn, const struct esc_application *application,
		     struct esc_err *err) {
	struct esc_parcel it = { .application = *application,
				 .diagnostics = emptied(application->diagnostics) };
	return esc_native_call(conn, ESC_OP_APPLY, &it, application->arena, err);
}

static int ask_clone(struct esc_conn *conn, const struct esc_cloning *cloning,
		     struct esc_err *err) {
	return SEND(ESC_OP_CLONE, .cloning = *cloning,
		    .diagnostics = emptied(cloning->diagnostics));
}

static int ask_remove(struct esc_conn *conn, const struct esc_name *name, struct esc_err *err) {
	return SEND(ESC_OP_REMOVE, { *name });
}

static int ask_remove_empty(struct esc_conn *conn, const struct esc_name *name,
			    struct esc_err *err) {
	return SEND(ESC_OP_REMOVE_EMPTY, { *name });
}

static int ask_protect(struct esc_conn *conn, const struct esc_name *name, bool protect,
		       struct esc_err *err) {
	return SEND(ESC_OP_PROTECT, { *name }, .protect = protect);
}

static int ask_share_history(struct esc_conn *conn, const struct esc_name *name, bool is_readable,
			     struct esc_err *err) {
	return SEND(ESC_OP_SHARE_HISTORY, { *name }, .is_readable = is_readable);
}

static int ask_flush(struct esc_conn *conn, const struct esc_name *name, struct esc_err *err) {
	return SEND(ESC_OP_FLUSH, { *name });
}

static int ask_label(struct esc_conn *conn, const struct esc_name *name,
		     const struct esc_label_edit *edit, struct esc_err *err) {
	return SEND(ESC_OP_LABEL, { *name }, .label = *edit);
}

static int ask_tag(struct esc_conn *conn, const struct esc_ref *ref,
		   const struct esc_version *target, struct esc_err *err) {
	return SEND(ESC_OP_TAG, *ref, .target = *target);
}

static int ask_untag(struct esc_conn *conn, const struct esc_ref *ref, struct esc_err *err) {
	return SEND(ESC_OP_UNTAG, *ref);
}

static int ask_retract(struct esc_conn *conn, const struct esc_retracting *retracting,
		       struct esc_err *err) {
	return SEND(ESC_OP_RETRACT, .retracting = *retracting);
}

static int ask_rotate(struct esc_conn *conn, struct esc_rotating *rotating, struct esc_err *err) {
	struct esc_parcel it = { .rotating = *rotating, .diagnostics = rotating->diagnostics };
	int rc = esc_native_call(conn, ESC_OP_ROTATE, &it, rotating->arena, err);
	if (rc == 0)
		*rotating = it.rotating;
	rotating->revision = it.revision;
	return rc;
}

static int ask_schedule(struct esc_conn *conn, const struct esc_name *name, const char *id,
			struct esc_arena *arena, struct esc_schedule *ret, struct esc_err *err) {
	struct esc_parcel it = { .ref = { *name }, .scheduling.id = id };
	int rc = esc_native_call(conn, ESC_OP_SCHEDULE, &it, arena, err);
	if (rc == 0)
		*ret = it.schedule;
	return rc;
}

static int ask_change_schedule(struct esc_conn *conn, struct esc_scheduling *scheduling,
			       struct esc_err *err) {
	struct esc_parcel it = { .scheduling = *scheduling };
	int rc = esc_native_call(conn, ESC_OP_CHANGE_SCHEDULE, &it, scheduling->arena, err);
	if (rc == 0)
		scheduling->id = it.scheduling.id;
	return rc;
}

static int ask_grants(struct esc_conn *conn, const struct esc_name *name, struct esc_arena *arena,
		      struct esc_standing_grant **ret, size_t *ret_count, struct esc_err *err) {
	struct esc_parcel it = { .ref = { *name } };
	int rc = esc_native_call(conn, ESC_OP_GRANTS, &it, arena, err);
	*ret = it.grants;
	*ret_count = rc == 0 ? it.grant_count : 0;
	return rc;
}

static int ask_revoke_grant(struct esc_conn *conn, const struct esc_name *name,
			    const struct esc_name *importer, struct esc_err *err) {
	return SEND(ESC_OP_REVOKE_GRANT, { *name }, .importer = *importer);
}

static int ask_take_over_grant(struct esc_conn *conn, const struct esc_name *name,
			       const struct esc_name *importer, struct esc_err *err) {
	return SEND(ESC_OP_TAKE_OVER_GRANT, { *name }, .importer = *importer);
}

static int ask_verify_audit(struct esc_conn *conn, uint64_t *ret_count, struct esc_err *err) {
	struct esc_parcel it = { 0 };
	int rc = esc_native_call(conn, ESC_OP_VERIFY_AUDIT, &it, NULL, err);
	if (rc == 0)
		*ret_count = it.verified;
	return rc;
}

static int ask_oidc_keys(struct esc_conn *conn, struct esc_arena *arena, struct esc_issuers *ret,
			 struct esc_err *err) {
	struct esc_parcel it = { 0 };
	int rc = esc_native_call(conn, ESC_OP_OIDC_KEYS, &it, arena, err);
	if (rc == 0)
		*ret = it.issuers;
	return rc;
}

static int ask_rotate_oidc(struct esc_conn *conn, enum esc_oidc_rotation how, struct esc_err *err) {
	return SEND(ESC_OP_ROTATE_OIDC, .how = how);
}

static int ask_new_token(struct esc_conn *conn, const struct esc_token_options *wish,
			 struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	struct esc_parcel it = { .token_wish = *wish };
	int rc = esc_native_call(conn, ESC_OP_NEW_TOKEN, &it, arena, err);
	if (rc == 0)
		*ret = it.token;
	return rc;
}

static int ask_tokens(struct esc_conn *conn, struct esc_arena *arena, struct esc_tokens *ret,
		      struct esc_err *err) {
	struct esc_parcel it = { 0 };
	int rc = esc_native_call(conn, ESC_OP_TOKENS, &it, arena, err);
	if (rc == 0)
		*ret = it.tokens;
	return rc;
}

static int ask_remove_token(struct esc_conn *conn, const char *name, const uid_t *uid,
			    struct esc_err *err) {
	return SEND(ESC_OP_REMOVE_TOKEN, .token_name = name, .token_user = uid);
}

static void destroy(struct esc_conn *conn) {
	free(conn);
}

struct esc_conn *esc_native_conn_new(const struct esc_endpoint *endpoint, const char *login,
				     const char *default_org) {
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
		.edit = esc_native_edit,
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
		.revise_access = esc_native_revise_access,
		.grants = ask_grants,
		.revoke_grant = ask_revoke_grant,
		.take_over_grant = ask_take_over_grant,
		.read_audit = esc_native_visit_audit,
		.verify_audit = ask_verify_audit,
		.oidc_keys = ask_oidc_keys,
		.publish_oidc = esc_native_publish,
		.rotate_oidc = ask_rotate_oidc,
		.new_token = ask_new_token,
		.tokens = ask_tokens,
		.remove_token = ask_remove_token,
		.outline = ask_outline,
		.wait_changes = ask_wait_changes,
		.destroy = destroy,
	};
	struct esc_native_conn *native = malloc(sizeof(*native));
	if (!native)
		return NULL;
	*native = (struct esc_native_conn){
		{ .ops = &ops, .login = login, .default_org = default_org }, endpoint
	};
	return &native->conn;
}
