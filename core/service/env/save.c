#include "core/service/env/save.h"

#include <inttypes.h>

#include "core/lang/edit/rotator_state.h"
#include "core/service/env/txn_helpers.h"

static int check_expected_revision(const struct esc_record *record,
				   const struct esc_revision_id *expected, struct esc_err *err) {
	if (!expected ||
	    (esc_id_eq(&expected->id, &record->id) && expected->revision == record->latest))
		return 0;
	return esc_fail(err, -ESTALE,
			"%s was changed after it was read, so nothing was saved; make the edit "
			"again on revision %" PRIu32,
			record->name.text, record->latest);
}

static int add_revision(struct esc_transaction *transaction,
			const struct esc_definition *definition, struct esc_str detail,
			struct esc_err *err) {
	esc_buf_done(transaction->diagnostics);
	int rc = esc_transaction_save(transaction, transaction->record, definition, err);
	esc_transaction_audit(
		transaction, transaction->record,
		(struct esc_event){ .revision = transaction->record->latest, .detail = detail });
	return rc;
}

struct save_job {
	struct esc_definition definition;
	struct esc_revision_id *latest; /* afterwards */
};

static int plan_save(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	struct save_job *save_job = context;
	const struct esc_definition *definition = &save_job->definition;
	struct esc_record *record = transaction->record;
	struct esc_str stored = { 0 }, text = definition->text;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0 && definition->unless_unchanged)
		rc = esc_transaction_replaced_text(transaction, record, &stored, err);
	if (rc == 0 && definition->unless_unchanged)
		rc = esc_transaction_keep_states(transaction, record, definition, NULL, &text, err);
	if (rc == 0)
		rc = esc_refuse_empty_definition(definition, err);
	if (rc < 0)
		return rc;
	bool unchanged = esc_str_eq(stored, text);
	rc = unchanged ? esc_transaction_recheck(transaction, record, definition, err)
		       : check_expected_revision(record, definition->expected, err);
	if (rc == 0 && !unchanged)
		rc = add_revision(transaction, definition, ESC_STR(""), err);
	*save_job->latest = (struct esc_revision_id){ record->id, record->latest };
	if (definition->check_only)
		transaction->change.count = 0;
	return rc;
}

static int save(struct esc_request *request, const struct esc_save_args *args,
		struct esc_revision_id *result) {
	struct save_job save_job = { .definition = esc_definition_from_user(args->definition),
				     .latest = result };
	return esc_request_transact(request, &args->name, "save", plan_save, &save_job);
}

static void code_save(struct esc_codec *codec, struct esc_save_args *args) {
	esc_code_target(codec, &args->name);
	esc_codec_require(codec, esc_codec_has(codec, "definition", true), "definition",
			  "is missing");
	esc_code_definition(codec, "definition", &args->definition);
}

static void code_saved(struct esc_codec *codec, const struct esc_save_args *args,
		       struct esc_revision_id *result) {
	(void)args;
	esc_code_revision_id(codec, "latest", result);
}

ESC_DEFINE_OP(esc_save_op, "save", ESC_OP_ON_ENV | ESC_OP_MUTATES, save, code_save, code_saved);

/* A rotator that has since been removed comes back with the last state that it had. */
static int bring_states_forward(struct esc_transaction *transaction, uint32_t revision,
				struct esc_str *text, struct esc_err *err) {
	const struct esc_record *record = transaction->record;
	struct esc_keep_states_args keep_args = { .name = esc_str_of(record->name.text) };
	ESC_ARENA(parsed);
	const struct esc_document *document = esc_document_parse(&parsed, keep_args.name, *text);
	if (!document)
		return esc_fail_exhausted(err);
	int rc = esc_transaction_cipher(transaction, record, &keep_args.cipher, err);
	while (rc == 0 && document->rotation_site_count && ++revision < record->latest) {
		if (esc_record_retraction(record, revision))
			continue;
		ESC_ARENA(scratch);
		rc = ESC_REPO_CALL(transaction->service, definition, record, revision, &scratch,
				   &keep_args.stored, err);
		if (rc == 0)
			rc = esc_keep_states(transaction->arena, &keep_args, text, err);
	}
	return rc;
}

static int plan_rollback(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_rollback_args *args = context;
	const struct esc_record *record = transaction->record;
	struct esc_definition definition = { .label = esc_str_of(record->name.text),
					     .replaces_state = args->replaces_state,
					     .is_edited = true,
					     .authorship = ESC_TEXT_STORED };
	uint32_t revision = 0;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = esc_record_readable(record, &args->ref.version, &revision, err);
	if (rc == 0)
		rc = esc_transaction_text(transaction, record, revision, &definition.text, err);
	if (rc == 0 && !args->replaces_state)
		rc = bring_states_forward(transaction, revision, &definition.text, err);
	struct esc_str detail =
		esc_arena_printf(transaction->arena, "rollback to %" PRIu32, revision);
	return rc < 0 ? rc : add_revision(transaction, &definition, detail, err);
}

static void code_rollback(struct esc_codec *codec, struct esc_rollback_args *args) {
	esc_code_ref(codec, &args->ref);
	esc_code_flag(codec, "replaces_state", &args->replaces_state);
}

ESC_DEFINE_TRANSACTION(esc_rollback_op, "rollback", ESC_OP_ON_ENV | ESC_OP_SLOW, "save",
		       plan_rollback, code_rollback);

static int encrypt(struct esc_request *request, const struct esc_encrypt_args *args,
		   struct esc_str *result) {
	struct esc_err *err = request->err;
	ESC_HELD(held);
	const struct esc_cipher *cipher;
	int rc = esc_authz_find(request->service, request->caller, &args->name, ESC_MAY_SAVE, &held,
				err);
	if (rc == 0)
		rc = ESC_REPO_CALL(request->service, cipher, held->content, request->arena, &cipher,
				   err);
	return rc != 0 ? rc
		       : esc_envelope_seal(cipher, request->arena, args->plaintext, result, err);
}

static void code_encrypt(struct esc_codec *codec, struct esc_encrypt_args *args) {
	esc_code_target(codec, &args->name);
	esc_code_bytes(codec, "plaintext", &args->plaintext);
}

static void code_ciphertext(struct esc_codec *codec, const struct esc_encrypt_args *args,
			    struct esc_str *result) {
	(void)args;
	esc_code_bytes(codec, "ciphertext", result);
	esc_codec_require(codec, result->len, "ciphertext", "is missing");
}

ESC_DEFINE_OP(esc_encrypt_op, "encrypt", ESC_OP_ON_ENV | ESC_OP_IDEMPOTENT, encrypt, code_encrypt,
	      code_ciphertext);
