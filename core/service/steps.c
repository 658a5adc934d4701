#include "core/service/steps.h"

#include "core/base/limits.h"
#include "core/lang/seal.h"
#include "core/service/audit.h"
#include "core/service/evaluation.h"
#include "core/service/grant.h"
#include "core/service/imports.h"

static void inherit(struct esc_record *record, const struct esc_record *parent) {
	if (!parent->has_defaults)
		return;
	esc_policy_inherit(&record->policy, &parent->defaults);
	record->has_defaults = record->name.level < ESC_ENV;
	record->defaults = parent->defaults;
}

int esc_step_create(struct esc_transaction *transaction, struct esc_record *record,
		    struct esc_err *err) {
	const struct esc_caller *caller = transaction->caller;
	struct esc_source *source = transaction->service->source;
	if (record->exists)
		return esc_fail(err, -EEXIST,
				"%s %s already exists; edit it, or choose another name",
				esc_level_noun(record->name.level), record->name.text);
	struct esc_name name = esc_name_ancestor(&record->name, record->name.level - 1);
	struct esc_record *parent;
	int rc = esc_transaction_read(transaction, &name, &parent, err);
	if (rc == 0 && !parent->exists)
		rc = esc_step_create(transaction, parent, err);
	if (rc == 0)
		rc = esc_guard_rights(parent, caller, ESC_MAY_CREATE, err);
	if (rc != 0)
		return rc;
	/* Programs may still be reading from the name. */
	if (record->was_deleted && esc_guard_admin(parent, caller, err) < 0)
		return esc_fail(err, -EPERM, "cannot reuse the deleted name %s", record->name.text);

	record->exists = true;
	record->created = record->modified = transaction->mark.time;
	record->policy = (struct esc_policy){ caller->uid, caller->gid,
					      record->name.level == ESC_ENV ? 0700 : 0755 };
	inherit(record, parent);
	esc_transaction_store(transaction, record);
	if (name.level > ESC_ROOT) /* so that it is not deleted as empty meanwhile */
		esc_transaction_store(transaction, parent);
	return source->ops->draft(source, record, transaction->arena, err);
}

void esc_step_revision(struct esc_transaction *transaction, struct esc_record *record,
		       struct esc_saved saved, struct esc_str text) {
	saved.revision = ++record->latest;
	record->modified = transaction->mark.time;
	esc_transaction_store(transaction, record);
	esc_transaction_add(transaction, (struct esc_action){ ESC_DO_REVISION, record,
							      .saved = saved, .text = text });
}

static int add_grants(struct esc_transaction *transaction, const struct esc_evaluation *evaluation,
		      struct esc_names *ret_imports, struct esc_err *err) {
	*ret_imports = esc_imports_of(evaluation->root.document, transaction->arena);
	if (transaction->arena->exhausted)
		return esc_fail_memory(err);
	for (size_t i = 0; i < ret_imports->count; i++) {
		ESC_HELD(held);
		const struct esc_record *imported;
		int rc = esc_evaluation_import(evaluation, ret_imports->items[i], &held, &imported,
					       err);
		if (rc != 0)
			return rc;
		esc_grant_add(transaction, imported, evaluation->record);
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
	esc_diagnostics_write(definition->diagnostics, diagnostics, ESC_WARNING);
	if (!esc_diagnostics_have_errors(diagnostics))
		return 0;
	if (definition->withheld) {
		esc_diagnostics_withhold(diagnostics, &evaluation->root.document->source);
		esc_diagnostics_write(definition->withheld, diagnostics, ESC_ERROR);
	}
	return esc_fail(
		err, -EBADMSG,
		"the definition has errors, so nothing was saved; correct them and try again");
}

static void note_check(struct esc_transaction *transaction, const struct esc_evaluation *evaluation,
		       int outcome) {
	struct esc_ids read = evaluation->subjects;
	struct esc_id *ids =
		read.count > 1 ? ESC_NEW(transaction->arena, struct esc_id, read.count) : NULL;
	if (!ids)
		return;
	struct esc_event event = esc_event_of(transaction->caller, "check",
					      esc_str_of(evaluation->record->name.text), outcome);
	event.subjects =
		(struct esc_ids){ memcpy(ids, read.items, read.count * sizeof(*ids)), read.count };
	ESC_APPEND(transaction->arena, transaction->checks, transaction->check_count, event);
}

static struct esc_evaluation checker(struct esc_transaction *transaction,
				     const struct esc_record *record, struct esc_arena *arena) {
	const struct esc_caller *caller = transaction->caller;
	return (struct esc_evaluation){ transaction->service,
					arena,
					record,
					caller->uid,
					.check = true,
					.author = caller,
					.pending = &transaction->change };
}

/* NULL if it has errors. With no author, it follows the grants, as an open will. */
static const struct esc_value *values_of(struct esc_transaction *transaction,
					 const struct esc_record *record,
					 const struct esc_caller *author, struct esc_str text,
					 struct esc_arena *arena) {
	struct esc_evaluation evaluation = checker(transaction, record, arena);
	evaluation.author = author;
	if (esc_evaluate_text(&evaluation, esc_str_of(record->name.text), text,
			      &(struct esc_err){ 0 }) < 0)
		return NULL;
	return esc_diagnostics_have_errors(&evaluation.result.diagnostics)
		       ? NULL
		       : evaluation.result.value;
}

const struct esc_value *esc_step_preview(struct esc_transaction *transaction,
					 const struct esc_record *record, struct esc_str text,
					 struct esc_arena *arena) {
	const struct esc_value *values = values_of(transaction, record, NULL, text, arena);
	/* A grant that it lacks may be one that the save will make. */
	return values ? values : values_of(transaction, record, transaction->caller, text, arena);
}

int esc_step_keep_states(struct esc_transaction *transaction, const struct esc_record *record,
			 const struct esc_definition *definition, struct esc_buf *warnings,
			 struct esc_str *ret, struct esc_err *err) {
	*ret = definition->text;
	/* What was made in this very change has no stored state. */
	if (definition->replaces_state ||
	    esc_change_definition(&transaction->change, &record->id, record->latest))
		return 0;
	struct esc_keeping keeping = { definition->label, .warnings = warnings,
				       .warns_of_none = definition->is_edited };
	int rc = esc_step_read(transaction, record, record->latest, &keeping.stored, err);
	if (rc < 0 || esc_str_eq(keeping.stored, *ret))
		return rc;
	rc = esc_step_cipher(transaction, record, &keeping.cipher, err);
	return rc < 0 ? rc : esc_keep_states(transaction->arena, &keeping, ret, err);
}

/* The text is checked as it was given first, so that the diagnostics have its lines. */
static int check_keeping_states(struct esc_transaction *transaction,
				struct esc_evaluation *evaluation,
				const struct esc_definition *definition, struct esc_str *ret,
				struct esc_err *err) {
	*ret = definition->text;
	int rc = check(evaluation, definition, err);
	if (rc == 0 && evaluation->root.document->rotation_site_count)
		rc = esc_step_keep_states(transaction, evaluation->record, definition,
					  definition->diagnostics, ret, err);
	if (rc < 0 || ret->ptr == definition->text.ptr)
		return rc;
	ESC_BUF(again);
	*evaluation = checker(transaction, evaluation->record, evaluation->arena);
	rc = check(
		evaluation,
		&(struct esc_definition){ definition->label, *ret, &again, definition->withheld },
		err);
	if (rc < 0)
		esc_buf_add(definition->diagnostics, esc_buf_str(&again));
	return rc;
}

int esc_step_confirm(struct esc_transaction *transaction, struct esc_record *record,
		     const struct esc_definition *definition, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_definition stored = *definition;
	int rc = esc_step_keep_states(transaction, record, definition, definition->diagnostics,
				      &stored.text, err);
	if (rc < 0 || values_of(transaction, record, NULL, stored.text, &arena))
		return rc;
	esc_arena_done(&arena);
	struct esc_evaluation evaluation = checker(transaction, record, &arena);
	rc = check(&evaluation, &stored, err);
	note_check(transaction, &evaluation, rc);
	esc_transaction_record(
		transaction, record,
		(struct esc_event){ .kind = ESC_STR("regrant"), .revision = record->latest });
	return rc < 0 ? rc : add_grants(transaction, &evaluation, &(struct esc_names){ 0 }, err);
}

int esc_step_save(struct esc_transaction *transaction, struct esc_record *record,
		  const struct esc_definition *definition, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_evaluation evaluation = checker(transaction, record, &arena);
	struct esc_saved saved = { .made = transaction->mark };
	struct esc_str text, sealed;
	int rc = check_keeping_states(transaction, &evaluation, definition, &text, err);
	note_check(transaction, &evaluation, rc);
	if (rc == 0)
		rc = esc_seal(transaction->arena, definition->label, text, evaluation.root.cipher,
			      &sealed, err);
	if (rc == 0)
		rc = add_grants(transaction, &evaluation, &saved.imports, err);
	if (rc != 0)
		return rc;
	if (sealed.len > ESC_DEFINITION_BYTES_MAX)
		return esc_fail(err, -EFBIG,
				"with its secrets encrypted, the definition is larger than the "
				"limit of %d MiB; move some values to an import",
				ESC_DEFINITION_BYTES_MAX / ESC_MIB);
	esc_step_revision(transaction, record, saved, sealed);
	return 0;
}

void esc_step_tag(struct esc_transaction *transaction, struct esc_record *record,
		  struct esc_tag tag) {
	size_t at = 0;
	while (at < record->tag_count && !esc_str_eq(record->tags[at].name, tag.name))
		at++;
	if (at < record->tag_count)
		record->tags[at] = tag;
	else
		ESC_APPEND(transaction->arena, record->tags, record->tag_count, tag);
	record->modified = transaction->mark.time;
	esc_transaction_store(transaction, record);
	esc_transaction_add(transaction, (struct esc_action){ ESC_DO_TAG, record, .tag = tag });
}

int esc_step_read(struct esc_transaction *transaction, const struct esc_record *record,
		  uint32_t revision, struct esc_str *ret, struct esc_err *err) {
	struct esc_source *source = transaction->service->source;
	return source->ops->definition(source, record, revision, transaction->arena, ret, err);
}

int esc_step_cipher(struct esc_transaction *transaction, const struct esc_record *record,
		    const struct esc_cipher **ret, struct esc_err *err) {
	struct esc_source *source = transaction->service->source;
	return source->ops->cipher(source, record, transaction->arena, ret, err);
}
