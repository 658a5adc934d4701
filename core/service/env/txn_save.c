/* The functions of txn_helpers.h that check a definition against the latest revision, and save it.
 */
#include "core/base/limits.h"
#include "core/lang/edit/rotator_state.h"
#include "core/lang/edit/seal.h"
#include "core/lang/edit/update.h"
#include "core/lang/yaml/yaml_write.h"
#include "core/service/access/foreign_owner.h"
#include "core/service/access/grant.h"
#include "core/service/access/imports.h"
#include "core/service/audit/audit.h"
#include "core/service/env/definition.h"
#include "core/service/env/txn_helpers.h"
#include "core/service/eval/evaluation.h"
#include "core/service/eval/pinned.h"

enum {
	/* How far back a refused text is looked for, since each revision has to be read. */
	ROLLBACK_SEARCH_MAX = 100
};

/* The state of saving one definition as the record's latest revision. */
struct save {
	struct esc_transaction *transaction;
	const struct esc_record *record;
	const struct esc_definition *definition;
	struct esc_arena *arena;         /* for evaluations */
	struct esc_names stored_imports; /* of the latest revision */
	bool is_damaged;     /* so it is not known which imports are new, and none is granted */
	struct esc_str text; /* with the secrets and the states that it keeps */
	struct esc_evaluation evaluation;
};

/* An environment that is made in this very change has nothing stored. */
static bool is_new(const struct esc_transaction *transaction, const struct esc_record *record) {
	return esc_change_definition(&transaction->change, &record->id, record->latest);
}

/* A save is the way to replace a damaged revision, so that counts as empty. A read that merely
 * failed gives -EIO too, and must not pass for damage: the stored secrets would not be kept. */
static int ignore_damage(const struct save *save, int rc, const struct esc_err *cause,
			 struct esc_err *err) {
	if (rc == 0 || (rc == -EIO && ESC_REPO_CALL(save->transaction->service, is_damaged,
						    save->record, save->record->latest)))
		return 0;
	return esc_fail(err, rc, "%s", cause->msg);
}

static int read_stored(const struct save *save, struct esc_str *ret, struct esc_err *err) {
	const struct esc_record *record = save->record;
	struct esc_err cause = { 0 };
	*ret = ESC_STR("");
	if (is_new(save->transaction, record))
		return 0;
	int rc = esc_transaction_text(save->transaction, record, record->latest, ret, &cause);
	return ignore_damage(save, rc, &cause, err);
}

static int read_stored_imports(struct save *save, struct esc_err *err) {
	struct esc_transaction *transaction = save->transaction;
	const struct esc_record *record = save->record;
	struct esc_history history = { 0 };
	struct esc_err cause = { 0 };
	if (is_new(transaction, record))
		return 0;
	int rc = ESC_REPO_CALL(transaction->service, history, record, record->latest,
			       transaction->arena, &history, &cause);
	save->is_damaged = rc != 0 || !history.count ||
			   (history.items->is_lost && !history.items->imports.count);
	if (!save->is_damaged)
		save->stored_imports = history.items->imports;
	return ignore_damage(save, rc, &cause, err);
}

/* An evaluation that calls no provider. With no author it follows the grants, as an open will. */
static struct esc_evaluation checker(const struct save *save, const struct esc_caller *author,
				     struct esc_arena *arena) {
	struct esc_transaction *transaction = save->transaction;
	return (struct esc_evaluation){ .service = transaction->service,
					.arena = arena,
					.record = save->record,
					.user = transaction->caller->uid,
					.check = true,
					.author = author,
					.pending = &transaction->change };
}

/* NULL if it has errors. */
static const struct esc_value *values_of(const struct save *save, const struct esc_caller *author,
					 struct esc_str text, struct esc_arena *arena) {
	struct esc_evaluation evaluation = checker(save, author, arena);
	if (esc_evaluate_text(&evaluation, esc_str_of(save->record->name.text), text,
			      &(struct esc_err){ 0 }) < 0)
		return NULL;
	return esc_diagnostics_have_errors(&evaluation.result.diagnostics)
		       ? NULL
		       : evaluation.result.value;
}

const struct esc_value *esc_transaction_preview(struct esc_transaction *transaction,
						const struct esc_record *record,
						struct esc_str text, struct esc_arena *arena) {
	struct save save = { .transaction = transaction, .record = record };
	const struct esc_value *values = values_of(&save, NULL, text, arena);
	/* A grant may be missing or void, and yet the caller may open the import. */
	if (values || read_stored_imports(&save, &(struct esc_err){ 0 }) < 0)
		return values;
	return values_of(&save, transaction->caller, text, arena);
}

void esc_transaction_explain(struct esc_transaction *transaction, const struct esc_record *record,
			     struct esc_str text, struct esc_buf *buf) {
	ESC_ARENA(arena);
	struct esc_evaluation evaluation = checker(
		&(struct save){ .transaction = transaction, .record = record }, NULL, &arena);
	if (!esc_transaction_preview(transaction, record, text, &arena) &&
	    esc_evaluate_text(&evaluation, esc_str_of(record->name.text), text,
			      &(struct esc_err){ 0 }) == 0)
		esc_diagnostics_write(buf, &evaluation.result.diagnostics, ESC_ERROR);
}

int esc_transaction_keep_states(struct esc_transaction *transaction,
				const struct esc_record *record,
				const struct esc_definition *definition, struct esc_buf *warnings,
				struct esc_str *ret, struct esc_err *err) {
	*ret = definition->text;
	if (definition->replaces_state || is_new(transaction, record))
		return 0;
	struct esc_keep_states_args keep_args = { .name = definition->label,
						  .warnings = warnings,
						  .warns_of_none = definition->is_edited };
	int rc = esc_transaction_replaced_text(transaction, record, &keep_args.stored, err);
	if (rc < 0 || esc_str_eq(keep_args.stored, *ret))
		return rc;
	rc = esc_transaction_cipher(transaction, record, &keep_args.cipher, err);
	return rc < 0 ? rc : esc_keep_states(transaction->arena, &keep_args, ret, err);
}

static struct esc_str importing(struct esc_arena *arena, const struct esc_buf *names) {
	struct esc_str list = esc_buf_to_arena(names, arena);
	return esc_arena_printf(arena, "imports: [%.*s]\n", (int)list.len, list.ptr);
}

/* Of a definition that has errors, the imports that open still tell which keys are secrets. */
static const struct esc_value *
values_of_sound_imports(const struct save *save, struct esc_str stored, struct esc_arena *arena) {
	const struct esc_caller *caller = save->transaction->caller;
	const struct esc_document *document = esc_document_parse(arena, ESC_STR(""), stored);
	ESC_BUF(sound);
	for (size_t i = 0; document && i < document->import_count; i++) {
		ESC_ARENA(scratch);
		ESC_BUF(name);
		esc_yaml_write_quoted(&name, document->imports[i].name);
		esc_buf_putc(&name, ',');
		if (document->imports[i].merge &&
		    values_of(save, caller, importing(&scratch, &name), &scratch))
			esc_buf_add(&sound, esc_buf_str(&name));
	}
	return values_of(save, caller, importing(arena, &sound), arena);
}

static int stored_values(void *context, struct esc_arena *arena, const struct esc_value **ret,
			 struct esc_err *err) {
	const struct save *save = context;
	struct esc_str stored;
	int rc = read_stored(save, &stored, err);
	if (rc < 0)
		return rc;
	*ret = esc_transaction_preview(save->transaction, save->record, stored, arena);
	if (*ret)
		return 0;
	*ret = values_of_sound_imports(save, stored, arena);
	return 1;
}

static int keep_secrets(struct save *save, const struct esc_document *document,
			struct esc_buf *warnings, struct esc_err *err) {
	struct esc_keep_secrets_args keep_args = {
		.values = stored_values,
		.context = save,
		.has_imports = save->stored_imports.count,
		.replaces_state = save->definition && save->definition->replaces_state,
		.warnings = warnings
	};
	int rc = read_stored(save, &keep_args.stored, err);
	return rc < 0 ? rc
		      : esc_keep_secrets(save->transaction->arena, &keep_args, document,
					 &save->text, err);
}

int esc_transaction_keep_secrets(struct esc_transaction *transaction,
				 const struct esc_record *record,
				 const struct esc_definition *definition, struct esc_str *ret,
				 struct esc_err *err) {
	ESC_ARENA(arena);
	struct save save = { .transaction = transaction,
			     .record = record,
			     .text = definition->text };
	const struct esc_document *document =
		esc_document_parse(&arena, definition->label, definition->text);
	int rc = document ? read_stored_imports(&save, err) : esc_fail_exhausted(err);
	if (rc == 0)
		rc = keep_secrets(&save, document, NULL, err);
	*ret = save.text;
	return rc;
}

static int evaluate(struct save *save, struct esc_err *err) {
	esc_arena_done(save->arena);
	save->evaluation = checker(save, save->transaction->caller, save->arena);
	return esc_evaluate_text(&save->evaluation, save->definition->label, save->text, err);
}

/* A REST client rolls back by saving the text of an earlier revision, and so does cp in a mount. */
static bool is_earlier_revision(const struct save *save) {
	const struct esc_record *record = save->record;
	if (is_new(save->transaction, record))
		return false;
	for (uint32_t age = 1; age < record->latest && age <= ROLLBACK_SEARCH_MAX; age++) {
		ESC_ARENA(arena);
		struct esc_str text;
		if (!esc_record_retraction(record, record->latest - age) &&
		    ESC_REPO_CALL(save->transaction->service, definition, record,
				  record->latest - age, &arena, &text,
				  &(struct esc_err){ 0 }) == 0 &&
		    esc_str_eq(text, save->definition->text))
			return true;
	}
	return false;
}

/* Most texts have nothing to object to, so the stored one is parsed only for those that do. */
static int check_additions(struct save *save, struct esc_err *err) {
	const struct esc_document *document = save->evaluation.root.document;
	struct esc_diagnostics suspects = { .arena = save->arena };
	const struct esc_value *values = save->evaluation.result.value;
	esc_check_additions(NULL, document, values, &suspects);
	if (!suspects.count)
		return 0;
	struct esc_str stored;
	int rc = read_stored(save, &stored, err);
	if (rc < 0)
		return rc;
	ESC_ARENA(arena);
	const struct esc_document *previous =
		esc_document_parse(&arena, document->source.name, stored);
	if (!previous)
		return esc_fail_exhausted(err);
	struct esc_diagnostics found = { .arena = save->arena };
	esc_check_additions(previous, document, values, &found);
	/* Checked again, so that each error takes the place of the warning about the same text. */
	if (!found.errors || !is_earlier_revision(save))
		esc_check_additions(previous, document, values,
				    &save->evaluation.result.diagnostics);
	return 0;
}

/* A withheld error quotes nothing of the text, so this adds what the store says of the import. */
static void explain_closed_imports(const struct save *save, struct esc_buf *buf) {
	ESC_ARENA(arena);
	struct esc_names imports = esc_imports_of(save->evaluation.root.document, &arena);
	for (size_t i = 0; i < ESC_MIN(imports.count, ESC_DIAGNOSTICS_MAX); i++) {
		ESC_HELD(held);
		const struct esc_record *imported;
		struct esc_err cause = { 0 };
		if (esc_evaluation_import(&save->evaluation, imports.items[i], &held, &imported,
					  &cause) == -EACCES)
			esc_buf_printf(buf, "%s\n", cause.msg);
	}
}

static int report(struct save *save, struct esc_buf *buf, struct esc_err *err) {
	const struct esc_document *document = save->evaluation.root.document;
	struct esc_diagnostics *diagnostics = &save->evaluation.result.diagnostics;
	struct esc_buf *withheld = save->transaction->withheld;
	esc_document_lint(document, diagnostics);
	int rc = esc_report_checks(document, diagnostics, buf, withheld, err);
	if (rc < 0 && withheld)
		explain_closed_imports(save, withheld);
	return rc;
}

/* The text has been checked as it was given, so that the diagnostics have its lines. */
static int keep_states(struct save *save, struct esc_err *err) {
	struct esc_definition given = *save->definition;
	given.text = save->text;
	int rc = esc_transaction_keep_states(save->transaction, save->record, &given,
					     save->transaction->diagnostics, &save->text, err);
	if (rc < 0 || save->text.ptr == given.text.ptr)
		return rc;
	ESC_BUF(again);
	rc = evaluate(save, err);
	if (rc == 0)
		rc = report(save, &again, err);
	if (rc < 0)
		esc_buf_add(save->transaction->diagnostics, esc_buf_str(&again));
	return rc;
}

static int refuse_truncated(const struct save *save, struct esc_err *err) {
	struct esc_str stored;
	const struct esc_cipher *cipher;
	int rc = read_stored(save, &stored, err);
	if (rc < 0 || !stored.len)
		return rc;
	rc = esc_transaction_cipher(save->transaction, save->record, &cipher, err);
	return rc != 0 ? rc : esc_refuse_truncated(stored, save->text, cipher, err);
}

/* Secrets are marked before anything is reported, since a diagnostic quotes plain text. */
static int check(struct save *save, struct esc_err *err) {
	const struct esc_definition *definition = save->definition;
	int rc = definition->authorship == ESC_TEXT_WHOLE ? refuse_truncated(save, err) : 0;
	if (rc == 0)
		rc = evaluate(save, err);
	if (rc == 0 && definition->authorship == ESC_TEXT_WHOLE)
		rc = keep_secrets(save, save->evaluation.root.document,
				  save->transaction->diagnostics, err);
	if (rc == 0 && save->text.ptr != definition->text.ptr)
		rc = evaluate(save, err);
	if (rc == 0 && definition->authorship != ESC_TEXT_STORED)
		rc = check_additions(save, err);
	return rc < 0 ? rc : report(save, save->transaction->diagnostics, err);
}

static void audit_check(struct esc_transaction *transaction,
			const struct esc_evaluation *evaluation, int outcome) {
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

static struct esc_foreign_save foreign_of(const struct save *save) {
	return (struct esc_foreign_save){ .service = save->transaction->service,
					  .caller = save->transaction->caller,
					  .record = save->record,
					  .allowance = save->definition->foreign };
}

static int check_owner(const struct save *save, struct esc_err *err) {
	const struct esc_foreign_save foreign = foreign_of(save);
	struct esc_str stored;
	int rc = save->definition->authorship == ESC_TEXT_STORED ? 0
								 : esc_foreign_owner(&foreign, err);
	if (rc <= 0)
		return rc;
	rc = read_stored(save, &stored, err);
	return rc < 0 ? rc
		      : esc_foreign_check_text(&foreign, stored, save->evaluation.root.document,
					       err);
}

static void warn_unless_granted(const struct save *save, const struct esc_record *imported) {
	const struct esc_record *record = save->record;
	const struct esc_importer importer = { .id = record->id,
					       .owner = record->policy.uid,
					       .name = record->name };
	struct esc_err cause = { 0 };
	if (esc_grant_check(save->transaction->service, imported, &importer,
			    esc_str_of(record->name.text), &(bool){ false }, &cause) == -EACCES)
		esc_buf_printf(save->transaction->diagnostics, "warning: %s does not open: %s\n",
			       record->name.text, cause.msg);
}

/* Only an import that the save adds gets a grant. Otherwise any save by someone who has access
 * would undo a revocation, or revive a grant that is void. */
static int grant_import(const struct save *save, const struct esc_record *imported, bool is_added,
			struct esc_err *err) {
	const struct esc_foreign_save foreign = foreign_of(save);
	int rc = is_added ? esc_foreign_check_import(&foreign, imported, err) : 0;
	/* A rollback has no flag for a foreign owner, so it goes ahead without the grant. */
	if (rc == -EPERM && save->definition->authorship == ESC_TEXT_STORED) {
		esc_err_clear(err);
		is_added = false;
	} else if (rc < 0) {
		return rc;
	}
	if (is_added)
		return esc_grant_add(save->transaction, imported, save->record, err);
	warn_unless_granted(save, imported);
	return 0;
}

static int grant_imports(const struct save *save, struct esc_names *ret_imports,
			 struct esc_err *err) {
	struct esc_arena *arena = save->transaction->arena;
	ESC_AUTO(esc_map_done)
	struct esc_map stored = esc_imports_set(save->stored_imports, &save->record->name, arena);
	*ret_imports = esc_imports_of(save->evaluation.root.document, arena);
	int rc = arena->exhausted ? esc_fail_memory(err) : 0;
	for (size_t i = 0; rc == 0 && i < ret_imports->count; i++) {
		ESC_HELD(held);
		const struct esc_record *imported;
		rc = esc_evaluation_import(&save->evaluation, ret_imports->items[i], &held,
					   &imported, err);
		if (rc == 0)
			rc = grant_import(
				save, imported,
				!save->is_damaged &&
					!esc_map_get(&stored, esc_str_of(imported->name.text)),
				err);
	}
	return rc;
}

int esc_transaction_recheck(struct esc_transaction *transaction, struct esc_record *record,
			    const struct esc_definition *definition, struct esc_err *err) {
	ESC_ARENA(arena);
	struct save save = { .transaction = transaction,
			     .record = record,
			     .definition = definition,
			     .arena = &arena };
	int rc = esc_transaction_keep_states(transaction, record, definition,
					     transaction->diagnostics, &save.text, err);
	if (rc < 0 || values_of(&save, NULL, save.text, &arena))
		return rc;
	rc = read_stored_imports(&save, err);
	if (rc == 0)
		rc = evaluate(&save, err);
	if (rc == 0)
		rc = report(&save, transaction->diagnostics, err);
	audit_check(transaction, &save.evaluation, rc);
	return rc < 0 ? rc : grant_imports(&save, &(struct esc_names){ 0 }, err);
}

int esc_transaction_save(struct esc_transaction *transaction, struct esc_record *record,
			 const struct esc_definition *definition, struct esc_err *err) {
	ESC_ARENA(arena);
	struct save save = { .transaction = transaction,
			     .record = record,
			     .definition = definition,
			     .arena = &arena,
			     .text = definition->text };
	struct esc_revision_info saved = { .made = transaction->stamp };
	struct esc_str sealed;
	int rc = read_stored_imports(&save, err);
	if (rc == 0)
		rc = check(&save, err);
	if (rc == 0)
		rc = check_owner(&save, err);
	if (rc == 0 && save.evaluation.root.document->rotation_site_count)
		rc = keep_states(&save, err);
	audit_check(transaction, &save.evaluation, rc);
	if (rc == 0)
		rc = esc_seal(transaction->arena, definition->label, save.text,
			      save.evaluation.root.cipher, &sealed, err);
	if (rc == 0)
		rc = grant_imports(&save, &saved.imports, err);
	if (rc != 0)
		return rc;
	if (sealed.len > ESC_DEFINITION_BYTES_MAX)
		return esc_fail(err, -EFBIG,
				"with its secrets encrypted, the definition is larger than the "
				"limit of %d MiB; move some values to an import",
				ESC_DEFINITION_BYTES_MAX / ESC_MIB);
	esc_pinned_warn_of_tags(transaction->service, record, &sealed, transaction->diagnostics);
	esc_transaction_add_revision(transaction, record, saved, sealed);
	return 0;
}
