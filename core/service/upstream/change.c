#include "core/service/upstream/change.h"

#include "core/service/audit.h"
#include "core/service/desk.h"
#include "core/service/imports.h"
#include "core/service/transaction.h"
#include "core/service/upstream/identity.h"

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

/* As esc_guard_find(), for what is about to be named to the service. */
static int find(const struct change *change, const struct esc_name *name, enum esc_rights rights,
		struct esc_cached **ret, struct esc_err *err) {
	int rc = esc_guard_find(change->service, change->caller, name, rights, ret, err);
	if (rc != 0 || name->level != ESC_ENV)
		return rc;
	const struct esc_record *record = (*ret)->content;
	if (record->is_closed)
		return 0; /* it has no id, and every other guard refuses it */
	return esc_upstream_confirm(change->service, name, &record->id, (struct esc_deadline){ 0 },
				    err);
}

static int begin(struct change *change, enum esc_rights rights, struct esc_err *err) {
	return find(change, change->name, rights, &change->record, err);
}

/* Returns the outcome. The service's own log has a change that this one could not take. */
static int end(const struct change *change, int outcome) {
	struct esc_source *source = change->service->source;
	bool is_denied = outcome == -EACCES || outcome == -EPERM;
	/* Any other failure may have come of knowing too little, or may hide a success. */
	if (!is_denied && outcome != -EBADMSG)
		source->ops->doubt(source, change->name);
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
	if (esc_audit_record(change->service, &event, ESC_MAY_WAIT, &failure) < 0)
		esc_service_report(change->service, &failure);
	return outcome;
}

static int permit_imports(const struct change *change, struct esc_names imports,
			  struct esc_err *err) {
	struct esc_name org = esc_name_ancestor(change->name, ESC_ORG);
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < imports.count; i++) {
		struct esc_ref ref;
		ESC_HELD(held);
		rc = esc_ref_parse_import(&org, imports.items[i], &ref, err);
		if (rc == 0)
			rc = find(change, &ref.name, ESC_MAY_OPEN, &held, err);
	}
	return rc;
}

/* The service sees only the mount's token, which may open more than this caller. So anyone but the
 * token's holder must save a text that is wholly understood here, and imports only what they may
 * open. */
static int permit_text(const struct change *change, const struct esc_definition *definition,
		       struct esc_err *err) {
	if (esc_guard_owns_store(change->service, change->caller))
		return 0;
	ESC_ARENA(arena);
	const struct esc_document *document =
		esc_document_parse(&arena, definition->label, definition->text);
	if (!document)
		return esc_fail_exhausted(err);
	struct esc_diagnostics diagnostics = document->diagnostics;
	if (esc_diagnostics_have_errors(&diagnostics)) {
		esc_diagnostics_write(definition->diagnostics, &diagnostics, ESC_ERROR);
		esc_diagnostics_withhold(&diagnostics, &document->source);
		if (definition->withheld)
			esc_diagnostics_write(definition->withheld, &diagnostics, ESC_ERROR);
		return esc_fail(err, -EBADMSG, "the definition has errors, so nothing was saved");
	}
	struct esc_names imports = esc_imports_of(document, &arena);
	return arena.exhausted ? esc_fail_exhausted(err) : permit_imports(change, imports, err);
}

int esc_upstream_save(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_name *name, const struct esc_definition *definition,
		      struct esc_err *err) {
	CHANGE(change) = { service, caller, name, "save" };
	uint32_t before = definition->base->revision;
	int rc = begin(&change, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = permit_text(&change, definition, err);
	if (rc == 0)
		rc = ESC_ASK(service->upstream, save, name, definition, err);
	change.part.revision = definition->base->revision;
	return rc == 0 && change.part.revision == before ? 0 : end(&change, rc);
}

int esc_upstream_tag(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_ref *ref, const struct esc_version *target,
		     struct esc_err *err) {
	ESC_ARENA(arena);
	CHANGE(change) = { service, caller, &ref->name, "tag",
			   .part = { .revision = target->number,
				     .path = esc_ref_path(ref, "", &arena) } };
	int rc = begin(&change, ESC_MAY_SAVE, err);
	return end(&change, rc != 0 ? rc : ESC_ASK(service->upstream, tag, ref, target, err));
}

int esc_upstream_untag(struct esc_service *service, const struct esc_caller *caller,
		       const struct esc_ref *ref, struct esc_err *err) {
	ESC_ARENA(arena);
	CHANGE(change) = { service, caller, &ref->name, "untag",
			   .part.path = esc_ref_path(ref, "", &arena) };
	int rc = begin(&change, ESC_MAY_SAVE, err);
	return end(&change, rc != 0 ? rc : ESC_ASK(service->upstream, untag, ref, err));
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
	return 0;
}

int esc_upstream_create(struct esc_service *service, const struct esc_caller *caller,
			const struct esc_name *name, const struct esc_definition *definition,
			struct esc_err *err) {
	if (name->level < ESC_ENV)
		return esc_env_create(service, caller, name, definition, err);
	struct esc_name project = esc_name_ancestor(name, ESC_PROJECT);
	CHANGE(change) = { service, caller, &project, "create" };
	int rc = begin(&change, ESC_MAY_CREATE, err);
	change.name = name;
	if (rc == 0)
		rc = ESC_ASK(service->upstream, create, name, definition, err);
	if (rc != 0)
		return end(&change, rc);
	service->source->ops->doubt(service->source, name);
	return esc_transact(service, caller, name, change.kind, plan_adoption,
			    change.record->content, err);
}

int esc_upstream_delete_empty(struct esc_service *service, const struct esc_caller *caller,
			      const struct esc_name *name, struct esc_err *err) {
	if (name->level < ESC_ENV)
		return esc_env_delete_empty(service, caller, name, err);
	CHANGE(change) = { service, caller, name, "delete" };
	int rc = begin(&change, 0, err);
	if (rc == 0)
		rc = esc_guard_admin(change.record->content, caller, err);
	return end(&change, rc != 0 ? rc : ESC_ASK(service->upstream, remove_empty, name, err));
}
