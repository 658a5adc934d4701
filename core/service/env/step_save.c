/* The steps of steps.h that check a definition against the latest revision, and save it. */
#include "core/base/limits.h"
#include "core/lang/edit/rotator_state.h"
#include "core/lang/edit/seal.h"
#include "core/lang/edit/update.h"
#include "core/lang/yaml/yaml_write.h"
#include "core/service/access/foreign_owner.h"
#include "core/service/access/grant.h"
#include "core/service/access/imports.h"
#include "core/service/audit/audit.h"
#include "core/service/env/truncation.h"
#include "core/service/env/txn_helpers.h"
#include "core/service/eval/evaluation.h"
#include "core/service/eval/pinned.h"

enum {
	/* How far back a refused text is looked for, since each revision has to be read. */
	ROLLBACK_SEARCH_MAX = 100
};

/* One definition on its way to be the record's latest revision. */
struct saving {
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
static int pardon_damage(const struct saving *saving, int rc, const struct esc_err *cause,
			 struct esc_err *err) {
	struct esc_repository *source = saving->transaction->service->source;
	if (rc == 0 ||
	    (rc == -EIO && source->ops->is_damaged(source, saving->record, saving->record->latest)))
		return 0;
	return esc_fail(err, rc, "%s", cause->msg);
}

static int read_stored(const struct saving *saving, struct esc_str *ret, struct esc_err *err) {
	const struct esc_record *record = saving->record;
	struct esc_err cause = { 0 };
	*ret = ESC_STR("");
	if (is_new(saving->transaction, record))
		return 0;
	int rc = esc_step_read(saving->transaction, record, record->latest, ret, &cause);
	return pardon_damage(saving, rc, &cause, err);
}

static int read_stored_imports(struct saving *saving, struct esc_err *err) {
	struct esc_transaction *transaction = saving->transaction;
	struct esc_repository *source = transaction->service->source;
	const struct esc_record *record = saving->record;
	struct esc_history history = { 0 };
	struct esc_err cause = { 0 };
	if (is_new(transaction, record))
		return 0;
	int rc = source->ops->history(source, record, record->latest, transaction->arena, &history,
				      &cause);
	saving->is_damaged = rc != 0 || !history.count ||
			     (history.items->is_lost && !history.items->imports.count);
	if (!saving->is_damaged)
		saving->stored_imports = history.items->imports;
	return pardon_damage(saving, rc, &cause, err);
}

/* With no author, it follows the grants, as an open will. */
static struct esc_evaluation checker(const struct saving *saving, const struct esc_caller *author,
				     struct esc_arena *arena) {
	struct esc_transaction *transaction = saving->transaction;
	return (struct esc_evaluation){ .service = transaction->service,
					.arena = arena,
					.record = saving->record,
					.user = transaction->caller->uid,
					.check = true,
					.author = author,
					.pending = &transaction->change };
}

/* NULL if it has errors. */
static const struct esc_value *values_of(const struct saving *saving,
					 const struct esc_caller *author, struct esc_str text,
					 struct esc_arena *arena) {
	struct esc_evaluation evaluation = checker(saving, author, arena);
	if (esc_evaluate_text(&evaluation, esc_str_of(saving->record->name.text), text,
			      &(struct esc_err){ 0 }) < 0)
		return NULL;
	return esc_diagnostics_have_errors(&evaluation.result.diagnostics)
		       ? NULL
		       : evaluation.result.value;
}

const struct esc_value *esc_step_preview(struct esc_transaction *transaction,
					 const struct esc_record *record, struct esc_str text,
					 struct esc_arena *arena) {
	struct saving saving = { .transaction = transaction, .record = record };
	const struct esc_value *values = values_of(&saving, NULL, text, arena);
	/* A grant may be missing or void, and yet the caller may open the import. */
	if (values || read_stored_imports(&saving, &(struct esc_err){ 0 }) < 0)
		return values;
	return values_of(&saving, transaction->caller, text, arena);
}

void esc_step_explain(struct esc_transaction *transaction, const struct esc_record *record,
		      struct esc_str text, struct esc_buf *buf) {
	ESC_ARENA(arena);
	struct esc_evaluation evaluation = checker(
		&(struct saving){ .transaction = transaction, .record = record }, NULL, &arena);
	if (!esc_step_preview(transaction, record, text, &arena) &&
	    esc_evaluate_text(&evaluation, esc_str_of(record->name.text), text,
			      &(struct esc_err){ 0 }) == 0)
		esc_diagnostics_write(buf, &evaluation.result.diagnostics, ESC_ERROR);
}

int esc_step_keep_states(struct esc_transaction *transaction, const struct esc_record *record,
			 const struct esc_definition *definition, struct esc_buf *warnings,
			 struct esc_str *ret, struct esc_err *err) {
	*ret = definition->text;
	if (definition->replaces_state || is_new(transaction, record))
		return 0;
	struct esc_keep_states_args keeping = { .name = definition->label,
						.warnings = warnings,
						.warns_of_none = definition->is_edited };
	int rc = esc_step_read_replaced(transaction, record, &keeping.stored, err);
	if (rc < 0 || esc_str_eq(keeping.stored, *ret))
		return rc;
	rc = esc_step_cipher(transaction, record, &keeping.cipher, err);
	return rc < 0 ? rc : esc_keep_states(transaction->arena, &keeping, ret, err);
}

static struct esc_str importing(struct esc_arena *arena, const struct esc_buf *names) {
	struct esc_str list = esc_buf_to_arena(names, arena);
	return esc_arena_printf(arena, "imports: [%.*s]\n", (int)list.len, list.ptr);
}

/* Of a definition that has errors, the imports that open still tell which keys are secrets. */
static const struct esc_value *values_of_sound_imports(const struct saving *saving,
						       struct esc_str stored,
						       struct esc_arena *arena) {
	const struct esc_caller *caller = saving->transaction->caller;
	const struct esc_document *document = esc_document_parse(arena, ESC_STR(""), stored);
	ESC_BUF(sound);
	for (size_t i = 0; document && i < document->import_count; i++) {
		ESC_ARENA(scratch);
		ESC_BUF(name);
		esc_yaml_write_quoted(&name, document->imports[i].name);
		esc_buf_putc(&name, ',');
		if (document->imports[i].merge &&
		    values_of(saving, caller, importing(&scratch, &name), &scratch))
			esc_buf_add(&sound, esc_buf_str(&name));
	}
	return values_of(saving, caller, importing(arena, &sound), arena);
}

static int stored_values(void *context, struct esc_arena *arena, const struct esc_value **ret,
			 struct esc_err *err) {
	const struct saving *saving = context;
	struct esc_str stored;
	int rc = read_stored(saving, &stored, err);
	if (rc < 0)
		return rc;
	*ret = esc_step_preview(saving->transaction, saving->record, stored, arena);
	if (*ret)
		return 0;
	*ret = values_of_sound_imports(saving, stored, arena);
	return 1;
}

static int keep_secrets(struct saving *saving, const struct esc_document *document,
			struct esc_buf *warnings, struct esc_err *err) {
	struct esc_keep_secrets_args keeping = {
		.values = stored_values,
		.context = saving,
		.has_imports = saving->stored_imports.count,
		.replaces_state = saving->definition && saving->definition->replaces_state,
		.warnings = warnings
	};
	int rc = read_stored(saving, &keeping.stored, err);
	return rc < 0 ? rc
		      : esc_keep_secrets(saving->transaction->arena, &keeping, document,
					 &saving->text, err);
}

int esc_step_keep_secrets(struct esc_transaction *transaction, const struct esc_record *record,
			  const struct esc_definition *definition, struct esc_str *ret,
			  struct esc_err *err) {
	ESC_ARENA(arena);
	struct saving saving = { .transaction = transaction,
				 .record = record,
				 .text = definition->text };
	const struct esc_document *document =
		esc_document_parse(&arena, definition->label, definition->text);
	int rc = document ? read_stored_imports(&saving, err) : esc_fail_exhausted(err);
	if (rc == 0)
		rc = keep_secrets(&saving, document, NULL, err);
	*ret = saving.text;
	return rc;
}

static int evaluate(struct saving *saving, struct esc_err *err) {
	esc_arena_done(saving->arena);
	saving->evaluation = checker(saving, saving->transaction->caller, saving->arena);
	return esc_evaluate_text(&saving->evaluation, saving->definition->label, saving->text, err);
}

/* A REST client rolls back by saving the text of an earlier revision, and so does cp in a mount. */
static bool is_earlier_revision(const struct saving *saving) {
	struct esc_repository *source = saving->transaction->service->source;
	const struct esc_record *record = saving->record;
	if (is_new(saving->transaction, record))
		return false;
	for (uint32_t age = 1; age < record->latest && age <= ROLLBACK_SEARCH_MAX; age++) {
		ESC_ARENA(arena);
		struct esc_str text;
		if (!esc_record_retraction(record, record->latest - age) &&
		    source->ops->definition(source, record, record->latest - age, &arena, &text,
					    &(struct esc_err){ 0 }) == 0 &&
		    esc_str_eq(text, saving->definition->text))
			return true;
	}
	return false;
}

/* Most texts have nothing to object to, so the stored one is parsed only for those that do. */
static int check_additions(struct saving *saving, struct esc_err *err) {
	const struct esc_document *document = saving->evaluation.root.document;
	struct esc_diagnostics suspects = { .arena = saving->arena };
	const struct esc_value *values = saving->evaluation.result.value;
	esc_check_additions(NULL, document, values, &suspects);
	if (!suspects.count)
		return 0;
	struct esc_str stored;
	int rc = read_stored(saving, &stored, err);
	if (rc < 0)
		return rc;
	ESC_ARENA(arena);
	const struct esc_document *previous =
		esc_document_parse(&arena, document->source.name, stored);
	if (!previous)
		return esc_fail_exhausted(err);
	struct esc_diagnostics found = { .arena = saving->arena };
	esc_check_additions(previous, document, values, &found);
	/* Checked again, so that each error takes the place of the warning about the same text. */
	if (!found.errors || !is_earlier_revision(saving))
		esc_check_additions(previous, document, values,
				    &saving->evaluation.result.diagnostics);
	return 0;
}

/* A withheld error quotes nothing of the text, so this adds what the store says of the import. */
static void explain_closed_imports(const struct saving *saving, struct esc_buf *buf) {
	ESC_ARENA(arena);
	struct esc_names imports = esc_imports_of(saving->evaluation.root.document, &arena);
	for (size_t i = 0; i < ESC_MIN(imports.count, ESC_DIAGNOSTICS_MAX); i++) {
		ESC_HELD(held);
		const struct esc_record *imported;
		struct esc_err cause = { 0 };
		if (esc_evaluation_import(&saving->evaluation, imports.items[i], &held, &imported,
					  &cause) == -EACCES)
			esc_buf_printf(buf, "%s\n", cause.msg);
	}
}

static int report(struct saving *saving, struct esc_buf *buf, struct esc_err *err) {
	const struct esc_document *document = saving->evaluation.root.document;
	struct esc_diagnostics *diagnostics = &saving->evaluation.result.diagnostics;
	struct esc_buf *withheld = saving->transaction->withheld;
	esc_document_lint(document, diagnostics);
	int rc = esc_report_checks(document, diagnostics, buf, withheld, err);
	if (rc < 0 && withheld)
		explain_closed_imports(saving, withheld);
	return rc;
}

/* The text has been checked as it was given, so that the diagnostics have its lines. */
static int keep_states(struct saving *saving, struct esc_err *err) {
	struct esc_definition given = *saving->definition;
	given.text = saving->text;
	int rc = esc_step_keep_states(saving->transaction, saving->record, &given,
				      saving->transaction->diagnostics, &saving->text, err);
	if (rc < 0 || saving->text.ptr == given.text.ptr)
		return rc;
	ESC_BUF(again);
	rc = evaluate(saving, err);
	if (rc == 0)
		rc = report(saving, &again, err);
	if (rc < 0)
		esc_buf_add(saving->transaction->diagnostics, esc_buf_str(&again));
	return rc;
}

static int refuse_truncated(const struct saving *saving, struct esc_err *err) {
	struct esc_str stored;
	const struct esc_cipher *cipher;
	int rc = read_stored(saving, &stored, err);
	if (rc < 0 || !stored.len)
		return rc;
	rc = esc_step_cipher(saving->transaction, saving->record, &cipher, err);
	return rc != 0 ? rc : esc_refuse_truncated(stored, saving->text, cipher, err);
}

/* Secrets are marked before anything is reported, since a diagnostic quotes plain text. */
static int check(struct saving *saving, struct esc_err *err) {
	const struct esc_definition *definition = saving->definition;
	int rc = definition->authorship == ESC_TEXT_WHOLE ? refuse_truncated(saving, err) : 0;
	if (rc == 0)
		rc = evaluate(saving, err);
	if (rc == 0 && definition->authorship == ESC_TEXT_WHOLE)
		rc = keep_secrets(saving, saving->evaluation.root.document,
				  saving->transaction->diagnostics, err);
	if (rc == 0 && saving->text.ptr != definition->text.ptr)
		rc = evaluate(saving, err);
	if (rc == 0 && definition->authorship != ESC_TEXT_STORED)
		rc = check_additions(saving, err);
	return rc < 0 ? rc : report(saving, saving->transaction->diagnostics, err);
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

static struct esc_foreign_save foreign_save(const struct saving *saving) {
	return (struct esc_foreign_save){ .service = saving->transaction->service,
					  .caller = saving->transaction->caller,
					  .record = saving->record,
					  .allowance = saving->definition->foreign };
}

static int check_owner(const struct saving *saving, struct esc_err *err) {
	const struct esc_foreign_save save = foreign_save(saving);
	struct esc_str stored;
	int rc = saving->definition->authorship == ESC_TEXT_STORED ? 0
								   : esc_foreign_owner(&save, err);
	if (rc <= 0)
		return rc;
	rc = read_stored(saving, &stored, err);
	return rc < 0 ? rc
		      : esc_foreign_check_text(&save, stored, saving->evaluation.root.document,
					       err);
}

static void warn_unless_granted(const struct saving *saving, const struct esc_record *imported) {
	const struct esc_record *record = saving->record;
	const struct esc_importer importer = { .id = record->id,
					       .owner = record->policy.uid,
					       .name = record->name };
	struct esc_err cause = { 0 };
	if (esc_grant_check(saving->transaction->service, imported, &importer,
			    esc_str_of(record->name.text), &(bool){ false }, &cause) == -EACCES)
		esc_buf_printf(saving->transaction->diagnostics, "warning: %s does not open: %s\n",
			       record->name.text, cause.msg);
}

/* Only an import that the save adds gets a grant. Otherwise any save by someone who has access
 * would undo a revocation, or revive a grant that is void. */
static int grant_import(const struct saving *saving, const struct esc_record *imported,
			bool is_added, struct esc_err *err) {
	const struct esc_foreign_save save = foreign_save(saving);
	int rc = is_added ? esc_foreign_check_import(&save, imported, err) : 0;
	/* A rollback has no flag for a foreign owner, so it goes ahead without the grant. */
	if (rc == -EPERM && saving->definition->authorship == ESC_TEXT_STORED) {
		esc_err_clear(err);
		is_added = false;
	} else if (rc < 0) {
		return rc;
	}
	if (is_added)
		return esc_grant_add(saving->transaction, imported, saving->record, err);
	warn_unless_granted(saving, imported);
	return 0;
}

static int grant_imports(const struct saving *saving, struct esc_names *ret_imports,
			 struct esc_err *err) {
	struct esc_arena *arena = saving->transaction->arena;
	ESC_AUTO(esc_map_done)
	struct esc_map stored =
		esc_imports_set(saving->stored_imports, &saving->record->name, arena);
	*ret_imports = esc_imports_of(saving->evaluation.root.document, arena);
	int rc = arena->exhausted ? esc_fail_memory(err) : 0;
	for (size_t i = 0; rc == 0 && i < ret_imports->count; i++) {
		ESC_HELD(held);
		const struct esc_record *imported;
		rc = esc_evaluation_import(&saving->evaluation, ret_imports->items[i], &held,
					   &imported, err);
		if (rc == 0)
			rc = grant_import(
				saving, imported,
				!saving->is_damaged &&
					!esc_map_get(&stored, esc_str_of(imported->name.text)),
				err);
	}
	return rc;
}

int esc_step_confirm(struct esc_transaction *transaction, struct esc_record *record,
		     const struct esc_definition *definition, struct esc_err *err) {
	ESC_ARENA(arena);
	struct saving saving = { .transaction = transaction,
				 .record = record,
				 .definition = definition,
				 .arena = &arena };
	int rc = esc_step_keep_states(transaction, record, definition, transaction->diagnostics,
				      &saving.text, err);
	if (rc < 0 || values_of(&saving, NULL, saving.text, &arena))
		return rc;
	rc = read_stored_imports(&saving, err);
	if (rc == 0)
		rc = evaluate(&saving, err);
	if (rc == 0)
		rc = report(&saving, transaction->diagnostics, err);
	note_check(transaction, &saving.evaluation, rc);
	return rc < 0 ? rc : grant_imports(&saving, &(struct esc_names){ 0 }, err);
}

int esc_step_save(struct esc_transaction *transaction, struct esc_record *record,
		  const struct esc_definition *definition, struct esc_err *err) {
	ESC_ARENA(arena);
	struct saving saving = { .transaction = transaction,
				 .record = record,
				 .definition = definition,
				 .arena = &arena,
				 .text = definition->text };
	struct esc_revision_info saved = { .made = transaction->mark };
	struct esc_str sealed;
	int rc = read_stored_imports(&saving, err);
	if (rc == 0)
		rc = check(&saving, err);
	if (rc == 0)
		rc = check_owner(&saving, err);
	if (rc == 0 && saving.evaluation.root.document->rotation_site_count)
		rc = keep_states(&saving, err);
	note_check(transaction, &saving.evaluation, rc);
	if (rc == 0)
		rc = esc_seal(transaction->arena, definition->label, saving.text,
			      saving.evaluation.root.cipher, &sealed, err);
	if (rc == 0)
		rc = grant_imports(&saving, &saved.imports, err);
	if (rc != 0)
		return rc;
	if (sealed.len > ESC_DEFINITION_BYTES_MAX)
		return esc_fail(err, -EFBIG,
				"with its secrets encrypted, the definition is larger than the "
				"limit of %d MiB; move some values to an import",
				ESC_DEFINITION_BYTES_MAX / ESC_MIB);
	esc_pinned_warn_of_tags(transaction->service, record, &sealed, transaction->diagnostics);
	esc_step_revision(transaction, record, saved, sealed);
	return 0;
}
