#include "core/service/env/save.h"

#include <inttypes.h>

#include "core/lang/edit/rotator_state.h"
#include "core/lang/parse/envelope.h"
#include "core/service/env/save_checks.h"
#include "core/service/env/txn_helpers.h"

static int check_base(const struct esc_record *record, const struct esc_base *base,
		      struct esc_err *err) {
	if (!base || (esc_id_eq(&base->id, &record->id) && base->revision == record->latest))
		return 0;
	return esc_fail(err, -ESTALE,
			"%s was changed after it was read, so nothing was saved; make the edit "
			"again on revision %" PRIu32,
			record->name.text, record->latest);
}

static int save(struct esc_transaction *transaction, const struct esc_definition *definition,
		struct esc_str detail, struct esc_err *err) {
	esc_buf_done(definition->diagnostics);
	int rc = esc_step_save(transaction, transaction->record, definition, err);
	esc_transaction_audit(
		transaction, transaction->record,
		(struct esc_event){ .revision = transaction->record->latest, .detail = detail });
	return rc;
}

struct saving {
	const struct esc_definition *definition;
	struct esc_base latest; /* afterwards */
};

static int plan_save(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	struct saving *saving = context;
	const struct esc_definition *definition = saving->definition;
	struct esc_record *record = transaction->record;
	struct esc_str stored = { 0 }, text = definition->text;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0 && definition->unless_unchanged)
		rc = esc_step_read_replaced(transaction, record, &stored, err);
	if (rc == 0 && definition->unless_unchanged)
		rc = esc_step_keep_states(transaction, record, definition, NULL, &text, err);
	if (rc == 0)
		rc = esc_refuse_empty_definition(definition, err);
	if (rc < 0)
		return rc;
	bool unchanged = esc_str_eq(stored, text);
	rc = unchanged ? esc_step_confirm(transaction, record, definition, err)
		       : check_base(record, definition->base, err);
	if (rc == 0 && !unchanged)
		rc = save(transaction, definition, ESC_STR(""), err);
	saving->latest = (struct esc_base){ record->id, record->latest };
	if (definition->check_only)
		transaction->change.count = 0;
	return rc;
}

int esc_env_save(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_name *name, const struct esc_definition *definition,
		 struct esc_err *err) {
	struct saving saving = { definition };
	int rc = esc_transact(service, caller, name, "save", plan_save, &saving, err);
	if (rc == 0 && definition->base && !definition->check_only)
		definition->base->revision = saving.latest.revision;
	if (rc == 0 && definition->ret_latest)
		*definition->ret_latest = saving.latest;
	return rc;
}

struct revising {
	const struct esc_version *from;
	esc_editor *editor; /* NULL for a rollback */
	void *context;
	struct esc_buf *diagnostics;
	bool replaces_state;
};

static const struct esc_value *preview(const struct esc_editing *editing, struct esc_arena *arena) {
	struct esc_transaction *transaction = editing->host;
	return esc_step_preview(transaction, transaction->record, editing->text, arena);
}

/* An editor may fail for want of the values, so it is then told why there are none. */
static int run_editor(const struct revising *revising, struct esc_editing *editing,
		      struct esc_err *err) {
	struct esc_transaction *transaction = editing->host;
	struct esc_str stored = editing->text;
	int rc = revising->editor(revising->context, editing, err);
	if (rc == -EINVAL && revising->diagnostics)
		esc_step_explain(transaction, transaction->record, stored, revising->diagnostics);
	return rc;
}

/* A rotator that has since been removed comes back with the last state that it had. */
static int bring_states_forward(struct esc_editing *editing, uint32_t revision,
				struct esc_err *err) {
	const struct esc_transaction *transaction = editing->host;
	const struct esc_record *record = transaction->record;
	struct esc_keeping keeping = { .name = esc_str_of(record->name.text),
				       .cipher = editing->cipher };
	struct esc_source *source = transaction->service->source;
	ESC_ARENA(parsed);
	const struct esc_document *document =
		esc_document_parse(&parsed, keeping.name, editing->text);
	if (!document)
		return esc_fail_exhausted(err);
	int rc = 0;
	while (rc == 0 && document->rotation_site_count && ++revision < record->latest) {
		if (esc_record_retraction(record, revision))
			continue;
		ESC_ARENA(scratch);
		rc = source->ops->definition(source, record, revision, &scratch, &keeping.stored,
					     err);
		if (rc == 0)
			rc = esc_keep_states(editing->arena, &keeping, &editing->text, err);
	}
	return rc;
}

static int plan_revise(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct revising *revising = context;
	const struct esc_record *record = transaction->record;
	struct esc_editing editing = { .arena = transaction->arena,
				       .replaces_state = revising->replaces_state,
				       .values = preview,
				       .host = transaction };
	uint32_t revision = 0;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = esc_record_readable(record, revising->from, &revision, err);
	if (rc == 0)
		rc = esc_step_read(transaction, record, revision, &editing.text, err);
	if (rc == 0)
		rc = esc_step_cipher(transaction, record, &editing.cipher, err);
	if (rc == 0 && revising->editor)
		rc = run_editor(revising, &editing, err);
	else if (rc == 0 && !editing.replaces_state)
		rc = bring_states_forward(&editing, revision, err);
	if (rc < 0)
		return rc;
	struct esc_definition definition = { .label = esc_str_of(record->name.text),
					     .text = editing.text,
					     .diagnostics = revising->diagnostics,
					     .replaces_state = editing.replaces_state,
					     .is_edited = true,
					     .foreign = editing.foreign,
					     .authorship = revising->editor ? ESC_TEXT_ASSIGNED
									    : ESC_TEXT_STORED };
	return save(transaction, &definition,
		    revising->editor
			    ? ESC_STR("")
			    : esc_arena_printf(editing.arena, "rollback to %" PRIu32, revision),
		    err);
}

int esc_env_edit(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_name *name, esc_editor *editor, void *context,
		 struct esc_buf *diagnostics, struct esc_err *err) {
	struct revising revising = { .from = &(struct esc_version){ 0 },
				     .editor = editor,
				     .context = context,
				     .diagnostics = diagnostics };
	return esc_transact(service, caller, name, "save", plan_revise, &revising, err);
}

int esc_env_rollback(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_ref *ref, bool replaces_state, struct esc_buf *diagnostics,
		     struct esc_err *err) {
	struct revising revising = { .from = &ref->version,
				     .diagnostics = diagnostics,
				     .replaces_state = replaces_state };
	return esc_transact(service, caller, &ref->name, "save", plan_revise, &revising, err);
}

int esc_env_encrypt(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_str plaintext, struct esc_arena *arena,
		    struct esc_str *ret, struct esc_err *err) {
	ESC_HELD(held);
	const struct esc_cipher *cipher;
	int rc = esc_authz_find(service, caller, name, ESC_MAY_SAVE, &held, err);
	if (rc == 0)
		rc = service->source->ops->cipher(service->source, held->content, arena, &cipher,
						  err);
	return rc != 0 ? rc : esc_envelope_seal(cipher, arena, plaintext, ret, err);
}
