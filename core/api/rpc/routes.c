#include "core/api/rpc/routes.h"

#include "core/api/rpc/steps.h"

enum {
	PATH_PARTS = 4 /* those of ESC_NATIVE_PREFIX, and the operation */
};

/* Gives what was read the places that its results go to. */
static void furnish(struct esc_parcel *it, struct esc_arena *arena) {
	struct esc_definition *definition = (struct esc_definition *)it->definition;
	if (definition) {
		definition->diagnostics = it->diagnostics;
		definition->withheld = it->withheld;
	}
	it->wish.ret_expires = &it->expires;
	it->application.arena = it->rotating.arena = it->scheduling.arena = arena;
	it->application.diagnostics = it->rotating.diagnostics = it->diagnostics;
	it->cloning.diagnostics = it->diagnostics;
}

static int perform(enum esc_op operation, const struct esc_visit *visit, struct esc_err *err) {
	struct esc_conn *conn = visit->conn;
	struct esc_arena *arena = visit->exchange->arena;
	struct esc_parcel *it = visit->parcel;
	const struct esc_name *name = &it->ref.name;
	int rc;
	switch (operation) {
	case ESC_OP_EXISTS:
		rc = ESC_ASK(conn, exists, name, err);
		it->exists = rc > 0;
		return ESC_MIN(rc, 0);
	case ESC_OP_LIST:
		return ESC_ASK(conn, list, arena, &it->names, &it->name_count, err);
	case ESC_OP_DESCRIBE:
		return esc_native_describe(visit, err);
	case ESC_OP_OUTLINE:
		return esc_native_outline(visit, err);
	case ESC_OP_HISTORY:
		return ESC_ASK(conn, history, name, arena, &it->record, &it->history, err);
	case ESC_OP_DEFINITION:
		return ESC_ASK(conn, definition, &it->ref, it->decrypt, arena, &it->stored, err);
	case ESC_OP_OPEN:
		return ESC_ASK(conn, open, &it->ref, &it->wish, arena, &it->values, it->diagnostics,
			       err);
	case ESC_OP_CHECK:
		return ESC_ASK(conn, check, &it->ref, (struct esc_deadline){ 0 }, arena,
			       &it->values, it->diagnostics, err);
	case ESC_OP_REFERRERS:
		return ESC_ASK(conn, referrers, name, it->all_revisions, arena, &it->referrers,
			       err);
	case ESC_OP_WAIT_CHANGES:
		return esc_native_wait_changes(visit, err);
	case ESC_OP_CREATE:
		return ESC_ASK(conn, create, name, it->definition, err);
	case ESC_OP_SAVE:
		rc = ESC_ASK(conn, save, name, it->definition, err);
		it->revision = it->definition->base ? it->definition->base->revision : 0;
		return rc;
	case ESC_OP_BEGIN_EDIT:
		return esc_native_begin_edit(visit, err);
	case ESC_OP_ROLLBACK:
		return ESC_ASK(conn, rollback, &it->ref, it->replaces_state, it->diagnostics, err);
	case ESC_OP_ENCRYPT:
		return ESC_ASK(conn, encrypt, name, it->plaintext, arena, &it->ciphertext, err);
	case ESC_OP_APPLY:
		return ESC_ASK(conn, apply, &it->application, err);
	case ESC_OP_CLONE:
		return ESC_ASK(conn, clone, &it->cloning, err);
	case ESC_OP_REMOVE:
		return ESC_ASK(conn, remove, name, err);
	case ESC_OP_REMOVE_EMPTY:
		return name->level == ESC_ROOT
			       ? esc_fail(err, -EPERM, "the top of the store cannot be removed")
			       : ESC_ASK(conn, remove_empty, name, err);
	case ESC_OP_PROTECT:
		return ESC_ASK(conn, protect, name, it->protect, err);
	case ESC_OP_SHARE_HISTORY:
		return ESC_ASK(conn, share_history, name, it->is_readable, err);
	case ESC_OP_FLUSH:
		return ESC_ASK(conn, flush, name, err);
	case ESC_OP_LABEL:
		return ESC_ASK(conn, label, name, &it->label, err);
	case ESC_OP_TAG:
		return ESC_ASK(conn, tag, &it->ref, &it->target, err);
	case ESC_OP_UNTAG:
		return ESC_ASK(conn, untag, &it->ref, err);
	case ESC_OP_RETRACT:
		return ESC_ASK(conn, retract, &it->retracting, err);
	case ESC_OP_ROTATE:
		rc = ESC_ASK(conn, rotate, &it->rotating, err);
		it->revision = it->rotating.revision;
		return rc;
	case ESC_OP_SCHEDULE:
		return ESC_ASK(conn, schedule, name, it->scheduling.id, arena, &it->schedule, err);
	case ESC_OP_CHANGE_SCHEDULE:
		return ESC_ASK(conn, change_schedule, &it->scheduling, err);
	case ESC_OP_BEGIN_ACCESS:
		return esc_native_begin_access(visit, err);
	case ESC_OP_CHANGE_ACCESS:
		return esc_native_change_access(visit, err);
	case ESC_OP_GRANTS:
		return ESC_ASK(conn, grants, name, arena, &it->grants, &it->grant_count, err);
	case ESC_OP_REVOKE_GRANT:
		return ESC_ASK(conn, revoke_grant, name, &it->importer, err);
	case ESC_OP_TAKE_OVER_GRANT:
		return ESC_ASK(conn, take_over_grant, name, &it->importer, err);
	case ESC_OP_READ_AUDIT:
		return esc_native_read_audit(visit, err);
	case ESC_OP_VERIFY_AUDIT:
		return ESC_ASK(conn, verify_audit, &it->verified, err);
	case ESC_OP_OIDC_KEYS:
		return ESC_ASK(conn, oidc_keys, arena, &it->issuers, err);
	case ESC_OP_PUBLISH_OIDC:
		return esc_native_publish_oidc(visit, err);
	case ESC_OP_ROTATE_OIDC:
		return ESC_ASK(conn, rotate_oidc, it->how, err);
	case ESC_OP_NEW_TOKEN:
		return ESC_ASK(conn, new_token, &it->token_wish, arena, &it->token, err);
	case ESC_OP_TOKENS:
		return ESC_ASK(conn, tokens, arena, &it->tokens, err);
	case ESC_OP_REMOVE_TOKEN:
		return ESC_ASK(conn, remove_token, it->token_name, it->token_user, err);
	case ESC_OP_COUNT:
		break;
	}
	return -ENOSYS;
}

/* ESC_OP_COUNT if there is none. */
static enum esc_op operation_of(const struct esc_exchange *exchange) {
	if (exchange->path.count != PATH_PARTS || strcmp(exchange->method, "POST") != 0)
		return ESC_OP_COUNT;
	enum esc_op operation = 0;
	while (operation < ESC_OP_COUNT &&
	       !esc_str_is(exchange->path.items[PATH_PARTS - 1], esc_op_specs[operation].name))
		operation++;
	return operation;
}

/* Whatever comes of an operation, its reply has status 200: a status cannot tell an errno. */
int esc_native_answer(struct esc_exchange *exchange, struct esc_err *err) {
	enum esc_op operation = operation_of(exchange);
	if (operation == ESC_OP_COUNT)
		return esc_fail(err, -ENOENT, "there is no such route");
	ESC_BUF(diagnostics);
	ESC_BUF(withheld);
	struct esc_parcel parcel = { .diagnostics = &diagnostics, .withheld = &withheld };
	int rc = esc_code_request(
		operation, &(struct esc_message){ .in = exchange->body, .arena = exchange->arena },
		&parcel, err);
	if (rc < 0)
		return rc == -EPROTO ? esc_fail(err, -EINVAL, "the request is malformed") : rc;
	furnish(&parcel, exchange->arena);

	struct esc_visit visit = { .exchange = exchange,
				   .conn = esc_conn_new(exchange->service, exchange->caller),
				   .parcel = &parcel };
	if (!visit.conn)
		return esc_fail_memory(err);
	struct esc_err failure = { 0 };
	parcel.outcome = perform(operation, &visit, &failure);
	esc_conn_free(visit.conn);
	if (parcel.outcome == ESC_PENDING && operation == ESC_OP_WAIT_CHANGES)
		return parcel.outcome;

	parcel.explanation = esc_str_of(failure.msg);
	exchange->content_type = ESC_NATIVE_TYPE;
	return esc_code_reply(
		operation,
		&(struct esc_message){ .out = &exchange->reply, .arena = exchange->arena }, &parcel,
		err);
}
