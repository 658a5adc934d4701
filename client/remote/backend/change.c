/* The tree's changes to a server's environments. Each passes this host's policy, is forwarded to
 * the server, and is recorded in this host's log. */
#include "client/remote/backend/remote.h"
#include "core/lang/edit/update.h"
#include "core/service/access/imports.h"
#include "core/service/audit/audit.h"
#include "core/service/env/txn_helpers.h"

struct change {
	struct esc_service *service;
	const struct esc_caller *caller;
	const struct esc_name *name;
	const char *kind;
	struct esc_cached *record; /* held */
	struct esc_event part;     /* its revision, and any path of its own */
};

#define CHANGE(name) ESC_AUTO(change_done) struct change name

static void change_done(struct change *change) {
	esc_cached_release(&change->record);
}

/* As esc_authz_find(), and confirms that the server has the same environment under the name. */
static int find(const struct change *change, const struct esc_name *name, enum esc_rights rights,
		struct esc_cached **ret, struct esc_err *err) {
	int rc = esc_authz_find(change->service, change->caller, name, rights, ret, err);
	if (rc != 0 || name->level != ESC_ENV)
		return rc;
	const struct esc_record *record = (*ret)->content;
	if (record->is_closed)
		return 0; /* it has no id, and every other guard refuses it */
	return esc_remote_confirm(change->service, name, &record->id, (struct esc_deadline){ 0 },
				  err);
}

static int begin(struct change *change, enum esc_rights rights, struct esc_err *err) {
	return find(change, change->name, rights, &change->record, err);
}

/* Audits the change here, and returns the outcome. A failure to audit is only reported, since the
 * server's own log has the change. */
static int end(const struct change *change, int outcome) {
	bool is_denied = outcome == -EACCES || outcome == -EPERM;
	/* Any other failure may be due to a stale cache, or may hide a success. */
	if (!is_denied && outcome != -EBADMSG)
		esc_remote_invalidate(change->service, change->name);
	if (outcome < 0 && !is_denied)
		return outcome;
	struct esc_event event = esc_event_of(
		change->caller, change->kind,
		change->part.path.len ? change->part.path : esc_str_of(change->name->text),
		outcome);
	event.revision = change->part.revision;
	if (change->record)
		event.subjects =
			(struct esc_ids){ &((struct esc_record *)change->record->content)->id, 1 };
	struct esc_err failure = { 0 };
	if (esc_audit_record(change->service, &event, ESC_BLOCKING, &failure) < 0)
		esc_service_report(change->service, &failure);
	return outcome;
}

/* A definition on its way to the server. */
struct text {
	const struct esc_definition *definition;
	struct esc_buf *withheld; /* may be NULL */
	struct esc_arena arena;
	struct esc_foreign_save foreign;
	struct esc_str stored;  /* the revision that it replaces */
	struct esc_names added; /* the full names of the imports that are new */
};

static void text_done(struct text *text) {
	esc_arena_done(&text->arena);
}

/* A new pin to a revision number takes the rights that opening that revision does. */
static int permit_pin(const struct change *change, const struct esc_record *imported,
		      const struct esc_ref *pin, struct esc_names stored, struct esc_err *err) {
	uint32_t number = pin->version.number;
	return !number || number > imported->latest || esc_imports_pin(stored, pin)
		       ? 0
		       : esc_authz_revision(imported, change->caller, number, err);
}

static int permit_imports(const struct change *change, struct text *text,
			  const struct esc_document *document, struct esc_err *err) {
	struct esc_arena *arena = &text->arena;
	struct esc_name org = esc_name_ancestor(change->name, ESC_ORG);
	struct esc_names imports = esc_imports_of(document, arena), stored = { 0 };
	if (imports.count)
		stored = esc_imports_of(
			esc_document_parse(arena, text->definition->label, text->stored), arena);
	ESC_AUTO(esc_map_done) struct esc_map kept = esc_imports_set(stored, change->name, arena);
	int rc = 0;
	for (size_t i = 0; rc == 0 && !arena->exhausted && i < imports.count; i++) {
		struct esc_ref ref;
		ESC_HELD(held);
		rc = esc_ref_parse_import(&org, imports.items[i], &ref, err);
		if (rc == 0)
			rc = find(change, &ref.name, ESC_MAY_OPEN, &held, err);
		if (rc == 0)
			rc = permit_pin(change, held->content, &ref, stored, err);
		if (rc == -EACCES && text->withheld)
			esc_buf_printf(text->withheld, "%s\n", err->msg);
		if (rc != 0 || esc_map_get(&kept, esc_str_of(ref.name.text)))
			continue;
		rc = esc_foreign_check_import(&text->foreign, held->content, err);
		ESC_APPEND(arena, text->added.items, text->added.count,
			   esc_arena_copy(arena, esc_str_of(ref.name.text)));
	}
	return rc == 0 && arena->exhausted ? esc_fail_exhausted(err) : rc;
}

static int parse(struct text *text, const struct esc_document **ret, struct esc_err *err) {
	const struct esc_definition *definition = text->definition;
	const struct esc_document *document =
		esc_document_parse(&text->arena, definition->label, definition->text);
	if (!document)
		return esc_fail_exhausted(err);
	struct esc_diagnostics diagnostics = document->diagnostics;
	*ret = document;
	if (!esc_diagnostics_have_errors(&diagnostics))
		return 0;
	esc_diagnostics_withhold(&diagnostics, &document->source);
	if (text->withheld)
		esc_diagnostics_write(text->withheld, &diagnostics, ESC_ERROR);
	return esc_fail(err, -EBADMSG, "the definition has errors, so nothing was saved");
}

/* Plain text that the server will keep as a secret counts as one. */
static int permit_secrets(struct text *text, const struct esc_document *document,
			  struct esc_err *err) {
	struct esc_str kept = text->definition->text;
	int rc = esc_foreign_owner(&text->foreign, err);
	if (rc <= 0)
		return rc;
	rc = esc_keep_secrets(&text->arena,
			      &(struct esc_keep_secrets_args){ .stored = text->stored }, document,
			      &kept, err);
	if (rc != 0)
		return rc;
	document = esc_document_parse(&text->arena, text->definition->label, kept);
	return document ? esc_foreign_check_text(&text->foreign, text->stored, document, err)
			: esc_fail_exhausted(err);
}

/* The server sees only the mount's token, which may open more than this caller. So unless the
 * token's holder saves an environment of its own, the text must be wholly understood here, and pass
 * this host's rules for imports and for foreign owners. */
static int permit_text(const struct change *change, struct text *text, struct esc_err *err) {
	const struct esc_record *record = change->record->content;
	if (esc_authz_owns_store(change->service, change->caller) &&
	    record->policy.uid == change->caller->uid)
		return 0;
	text->foreign = (struct esc_foreign_save){ .service = change->service,
						   .caller = change->caller,
						   .record = record,
						   .allowance = text->definition->foreign };
	const struct esc_document *document = NULL;
	int rc = parse(text, &document, err);
	if (rc == 0)
		rc = esc_remote_definition(
			&(struct esc_revision){ .service = change->service,
						.record = record,
						.number = text->definition->expected->revision },
			false, &text->arena, &text->stored, err);
	if (rc == 0)
		rc = permit_imports(change, text, document, err);
	if (rc == 0)
		rc = esc_remote_permit_calls(change->service, change->caller, record, text->stored,
					     document, err);
	return rc != 0 ? rc : permit_secrets(text, document, err);
}

static int send_text(const struct change *change, struct text *text, struct esc_revision_id *latest,
		     struct esc_err *err) {
	const struct esc_definition *definition = text->definition;
	const struct esc_save_args args = { .name = *change->name, .definition = *definition };
	const struct esc_record *record = change->record->content;
	const struct esc_names added =
		definition->check_only ? (struct esc_names){ 0 } : text->added;
	/* The owner's grants can only restrict, so they come first, and a kill cannot lose them.
	 * Anyone else's may replace a void one, which a save that fails must not do. */
	bool is_owner = record->policy.uid == change->caller->uid;
	int rc = is_owner ? esc_remote_grant(change->service, change->caller, change->name, added,
					     err)
			  : 0;
	if (rc == 0)
		rc = ESC_CALL(esc_remote_of(change->service)->conn, esc_save_op, &args, latest,
			      .withheld = text->withheld, .err = err);
	struct esc_err failure = { 0 };
	if (rc == 0 && !is_owner &&
	    esc_remote_grant(change->service, change->caller, change->name, added, &failure) < 0)
		esc_service_report(change->service, &failure);
	return rc;
}

static int save(const struct esc_request *request, const struct esc_save_args *args,
		struct esc_revision_id *latest) {
	CHANGE(change) = { .service = request->service,
			   .caller = request->caller,
			   .name = &args->name,
			   .kind = "save" };
	ESC_AUTO(text_done)
	struct text text = { .definition = &args->definition, .withheld = request->withheld };
	uint32_t before = args->definition.expected->revision;
	int rc = begin(&change, ESC_MAY_SAVE, request->err);
	if (rc == 0)
		rc = permit_text(&change, &text, request->err);
	if (rc == 0)
		rc = send_text(&change, &text, latest, request->err);
	change.part.revision = rc == 0 && !args->definition.check_only ? latest->revision : before;
	return rc == 0 && change.part.revision == before ? 0 : end(&change, rc);
}

/* Sets or removes the reference's tag. `revision` is for the audit log. */
static int change_tag(const struct esc_request *request, const struct esc_op *op, const void *args,
		      const struct esc_ref *ref, uint32_t revision) {
	ESC_ARENA(arena);
	CHANGE(change) = { .service = request->service,
			   .caller = request->caller,
			   .name = &ref->name,
			   .kind = op->name,
			   .part = { .revision = revision,
				     .path = esc_ref_path(ref, "", &arena) } };
	int rc = begin(&change, ESC_MAY_SAVE, request->err);
	if (rc == 0)
		rc = esc_call(esc_remote_of(request->service)->conn, op, args, NULL, *request);
	return end(&change, rc);
}

/* Gives a new environment the policy that it would have in a store. */
static int plan_adoption(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_record *project = context;
	struct esc_record *record = transaction->record;
	int rc = esc_record_must_exist(record, err);
	if (rc != 0)
		return rc;
	record->policy.uid = transaction->caller->uid;
	record->policy.gid = transaction->caller->gid;
	if (project->has_defaults)
		esc_policy_inherit(&record->policy, &project->defaults);
	esc_transaction_record(transaction, record,
			       (struct esc_event){ .revision = record->latest });
	return esc_foreign_record_creator(transaction, err);
}

/* An org or a project is made on this host alone, until there is an environment in it. */
static int create(const struct esc_request *request, const struct esc_create_args *args) {
	struct esc_service *service = request->service;
	const struct esc_caller *caller = request->caller;
	const struct esc_name *name = &args->name;
	struct esc_err *err = request->err;
	if (name->level < ESC_ENV)
		return ESC_RUN(request, esc_create_op, args, NULL);
	struct esc_name project = esc_name_ancestor(name, ESC_PROJECT);
	CHANGE(change) = {
		.service = service, .caller = caller, .name = &project, .kind = "create"
	};
	int rc = begin(&change, ESC_MAY_CREATE, err);
	change.name = name;
	ESC_HELD(held);
	if (rc == 0)
		rc = esc_catalog_record(service, name, ESC_BLOCKING, &held, err);
	if (rc == 0)
		rc = esc_authz_reuse_name(held->content, change.record->content, caller, err);
	if (rc == 0)
		rc = ESC_CALL(esc_remote_of(service)->conn, esc_create_op, args, NULL, .err = err);
	if (rc != 0)
		return end(&change, rc);
	esc_remote_invalidate(service, name);
	return esc_transact(service, caller, name, change.kind, plan_adoption,
			    change.record->content, err);
}

static int plan_late_adoption(struct esc_transaction *transaction, void *context,
			      struct esc_err *err) {
	const struct esc_record *record = transaction->record;
	bool is_untouched = !record->is_closed && record->latest == 1 && !record->version;
	return is_untouched ? plan_adoption(transaction, context, err) : 0;
}

int esc_remote_finish_create(struct esc_service *service, const struct esc_caller *caller,
			     const struct esc_name *name, struct esc_err *err) {
	struct esc_name project = esc_name_ancestor(name, ESC_PROJECT);
	ESC_HELD(held);
	int rc = esc_authz_find(service, caller, &project, ESC_MAY_CREATE, &held, err);
	return rc != 0 ? rc
		       : esc_transact(service, caller, name, "create", plan_late_adoption,
				      held->content, err);
}

static int remove_empty(const struct esc_request *request, const struct esc_name *name) {
	if (name->level < ESC_ENV)
		return ESC_RUN(request, esc_remove_empty_op, name, NULL);
	CHANGE(change) = { .service = request->service,
			   .caller = request->caller,
			   .name = name,
			   .kind = "delete" };
	int rc = begin(&change, 0, request->err);
	if (rc == 0)
		rc = esc_authz_admin(change.record->content, request->caller, request->err);
	if (rc == 0)
		rc = ESC_CALL(esc_remote_of(request->service)->conn, esc_remove_empty_op, name,
			      NULL, .err = request->err);
	return end(&change, rc);
}

int esc_remote_change(const struct esc_op *op, const void *args, void *result,
		      struct esc_request request) {
	if (op == &esc_save_op)
		return save(&request, args, result);
	if (op == &esc_create_op)
		return create(&request, args);
	if (op == &esc_tag_op) {
		const struct esc_tag_args *tag = args;
		return change_tag(&request, op, args, &tag->ref, tag->target.number);
	}
	if (op == &esc_untag_op)
		return change_tag(&request, op, args, args, 0);
	return op == &esc_remove_empty_op ? remove_empty(&request, args) : -ENOSYS;
}
