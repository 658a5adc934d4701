#include "core/service/env.h"

#include "core/base/limits.h"
#include "core/lang/seal.h"
#include "core/service/evaluation.h"
#include "core/service/transaction.h"

static void add_revision(struct esc_transaction *transaction, struct esc_str text) {
	struct esc_record *record = transaction->record;
	transaction->change.event.revision = ++record->latest;
	esc_transaction_add(transaction,
			    (struct esc_action){ ESC_DO_REVISION, record, record->latest, text });
}

static bool is_granted(const struct esc_change *change, const struct esc_id *id) {
	for (size_t i = 0; i < change->count; i++)
		if (change->actions[i].kind == ESC_DO_GRANT &&
		    esc_id_eq(change->actions[i].imported, id))
			return true;
	return false;
}

static int add_grants(struct esc_transaction *transaction, const struct esc_evaluation *evaluation,
		      const struct esc_import *imports, size_t count, struct esc_err *err) {
	for (size_t i = 0; i < count; i++) {
		ESC_HELD(held);
		int rc = esc_evaluation_import(evaluation, imports[i].name, &held, err);
		if (rc < 0)
			return rc;
		const struct esc_record *imported = held->content;
		if (is_granted(&transaction->change, &imported->id))
			continue;
		struct esc_id *id = ESC_NEW(transaction->arena, struct esc_id, 1);
		if (!id)
			return esc_fail_memory(err);
		*id = imported->id;
		esc_transaction_add(
			transaction,
			(struct esc_action){ ESC_DO_GRANT, transaction->record, .imported = id });
	}
	return 0;
}

static int check(struct esc_evaluation *evaluation, const struct esc_definition *definition,
		 struct esc_err *err) {
	int rc = esc_evaluate_text(evaluation, definition->label, definition->text, err);
	if (rc < 0)
		return rc;
	struct esc_diagnostics *diagnostics = &evaluation->result.diagnostics;
	esc_document_lint(evaluation->root.document, diagnostics);
	esc_buf_done(definition->diagnostics); /* those of an earlier try */
	esc_diagnostics_write(definition->diagnostics, diagnostics, ESC_WARNING);
	if (esc_diagnostics_have_errors(diagnostics))
		return esc_fail(err, -EBADMSG, "the definition has errors, so nothing was saved");
	return 0;
}

static int add_definition(struct esc_transaction *transaction,
			  const struct esc_definition *definition, struct esc_err *err) {
	const struct esc_caller *caller = transaction->caller;
	struct esc_evaluation evaluation = {
		transaction->service, transaction->arena, transaction->record,
		caller->uid,          .author = caller,
	};
	struct esc_str sealed;
	int rc = check(&evaluation, definition, err);
	if (rc == 0)
		rc = esc_seal(transaction->arena, definition->label, definition->text,
			      evaluation.root.cipher, &sealed, err);
	if (rc != 0)
		return rc;
	if (sealed.len > ESC_DEFINITION_BYTES_MAX)
		return esc_fail(err, -EFBIG,
				"with its secrets encrypted, the definition is larger than the "
				"limit of %d MiB",
				ESC_DEFINITION_BYTES_MAX / ESC_MIB);
	add_revision(transaction, sealed);
	const struct esc_document *document = evaluation.root.document;
	rc = add_grants(transaction, &evaluation, document->imports, document->import_count, err);
	return rc < 0 ? rc
		      : add_grants(transaction, &evaluation, document->mentions,
				   document->mention_count, err);
}

/* Brings a record into being, after any of its ancestors that are missing. */
static int make_record(struct esc_transaction *transaction, struct esc_record *record,
		       struct esc_err *err) {
	const struct esc_caller *caller = transaction->caller;
	struct esc_origin *source = transaction->service->source;
	struct esc_name name = esc_name_ancestor(&record->name, record->name.level - 1);
	struct esc_record *parent;
	int rc = esc_transaction_read(transaction, &name, &parent, err);
	if (rc < 0)
		return rc;
	if (!parent->exists)
		rc = make_record(transaction, parent, err);
	else if (name.level > ESC_ROOT)
		esc_transaction_add(transaction, (struct esc_action){ ESC_DO_RELY, parent });
	if (rc == 0)
		rc = esc_guard_rights(parent, caller, ESC_MAY_CREATE, err);
	if (rc != 0)
		return rc;
	/* Programs may still be reading from the name. */
	if (record->was_deleted && esc_guard_admin(parent, caller, err) < 0)
		return esc_fail(err, -EPERM, "cannot reuse the deleted name %s", record->name.text);

	record->exists = true;
	record->created = transaction->change.event.time;
	record->policy = (struct esc_policy){ caller->uid, caller->gid,
					      record->name.level == ESC_ENV ? 0700 : 0755 };
	esc_transaction_store(transaction, record);
	return source->ops->draft(source, record, transaction->arena, err);
}

static int plan_create(struct esc_transaction *transaction, void *definition, struct esc_err *err) {
	struct esc_record *record = transaction->record;
	if (record->exists)
		return esc_fail(err, -EEXIST, "environment %s already exists", record->name.text);
	int rc = make_record(transaction, record, err);
	if (rc < 0)
		return rc;
	add_revision(transaction, ESC_STR(""));
	return definition ? add_definition(transaction, definition, err) : 0;
}

int esc_env_create(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, const struct esc_definition *definition,
		   struct esc_err *err) {
	return esc_transact(service, caller, name, "create", plan_create, (void *)definition, err);
}

static int plan_save(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_definition *definition = context;
	int rc = esc_guard_rights(transaction->record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc < 0)
		return rc;
	/* This is what a pipe delivers when the program before it fails. */
	if (!definition->text.len)
		return esc_fail(err, -EBADMSG,
				"%s is empty, so nothing was saved; to remove every value, save "
				"\"values: {}\"",
				ESC_QUOTE(definition->label));
	esc_transaction_store(transaction, transaction->record);
	return add_definition(transaction, definition, err);
}

int esc_env_save(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_name *name, const struct esc_definition *definition,
		 struct esc_err *err) {
	return esc_transact(service, caller, name, "save", plan_save, (void *)definition, err);
}

struct tagging {
	const char *tag;
	const struct esc_version *target;
};

static int plan_tag(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct tagging *tagging = context;
	struct esc_record *record = transaction->record;
	struct esc_event *event = &transaction->change.event;
	int rc = esc_guard_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = esc_record_revision(record, tagging->target, &event->revision, err);
	if (rc != 0)
		return rc;
	event->path =
		esc_arena_printf(transaction->arena, "%s/@%s", record->name.text, tagging->tag);
	esc_transaction_store(transaction, record);
	esc_transaction_add(transaction, (struct esc_action){ ESC_DO_TAG, record, event->revision,
							      esc_str_of(tagging->tag) });
	return 0;
}

int esc_env_tag(struct esc_service *service, const struct esc_caller *caller,
		const struct esc_ref *ref, const struct esc_version *target, struct esc_err *err) {
	if (!ref->version.tag[0])
		return esc_fail(err, -EINVAL, "please specify a name for the tagged version");
	if (esc_version_is_latest(&ref->version))
		return esc_fail(err, -EINVAL,
				"the tag \"" ESC_LATEST
				"\" always names the newest revision, and cannot be moved");
	return esc_transact(service, caller, &ref->name, "tag", plan_tag,
			    &(struct tagging){ ref->version.tag, target }, err);
}

static int plan_delete(struct esc_transaction *transaction, void *unused, struct esc_err *err) {
	(void)unused;
	transaction->change.event.revision = transaction->record->latest;
	esc_transaction_add(transaction, (struct esc_action){ ESC_DO_DELETE, transaction->record });
	return esc_guard_admin(transaction->record, transaction->caller, err);
}

int esc_env_delete(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, struct esc_err *err) {
	return esc_transact(service, caller, name, "delete", plan_delete, NULL, err);
}
