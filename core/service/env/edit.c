#include "core/service/env/edit.h"

#include "core/service/env/browse.h"
#include "core/service/env/txn_helpers.h"

/* Each step reads the whole definition, and each rule is tried on every key. */
enum {
	STEPS_MAX = 10000,
	RULES_MAX = 1000,
};

struct job {
	const struct esc_request *request;
	const struct esc_edit_args *args;
	struct esc_edit_result *result;
};

static int edit_new(struct esc_transaction *transaction, const struct job *job,
		    struct esc_editing *editing, struct esc_err *err) {
	int rc = esc_transaction_create(transaction, transaction->record, err);
	if (rc != 0)
		return rc;
	esc_transaction_add_revision(transaction, transaction->record,
				     (struct esc_revision_info){ .made = transaction->stamp },
				     editing->text);
	return esc_edit_apply(job->request, job->args, editing, job->result);
}

static int edit_existing(struct esc_transaction *transaction, const struct job *job,
			 struct esc_editing *editing, struct esc_err *err) {
	const struct esc_record *record = transaction->record;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = esc_record_readable(record, &(struct esc_version){ 0 }, &(uint32_t){ 0 }, err);
	if (rc == 0)
		rc = esc_transaction_text(transaction, record, record->latest, &editing->text, err);
	if (rc == 0)
		rc = esc_transaction_cipher(transaction, record, &editing->cipher, err);
	if (rc != 0)
		return rc;
	ESC_ARENA(scratch);
	struct esc_str stored = editing->text;
	if (esc_edit_needs_values(job->args))
		editing->values = esc_transaction_preview(transaction, record, stored, &scratch);
	rc = esc_edit_apply(job->request, job->args, editing, job->result);
	editing->values = NULL;
	/* A step may fail for want of the values, so the user is told why there are none. */
	if (rc == -EINVAL)
		esc_transaction_explain(transaction, record, stored, transaction->diagnostics);
	return rc;
}

static int plan_edit(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct job *job = context;
	struct esc_record *record = transaction->record;
	struct esc_editing editing = { .text = ESC_STR(""), .arena = transaction->arena };
	bool is_new = job->args->may_create && !record->exists;
	job->result->was_created = is_new;
	transaction->kind = is_new ? "create" : "save";
	esc_buf_done(transaction->diagnostics);
	int rc = (is_new ? edit_new : edit_existing)(transaction, job, &editing, err);
	if (rc != 0 && rc != ESC_NO_CHANGE)
		return rc;
	if (rc == ESC_NO_CHANGE && !is_new)
		return 0;
	const struct esc_definition definition = esc_edit_definition(job->args, editing.text);
	rc = esc_transaction_save(transaction, record, &definition, err);
	esc_transaction_audit(transaction, record,
			      (struct esc_event){ .revision = record->latest });
	return rc;
}

static int edit(struct esc_request *request, const struct esc_edit_args *args,
		struct esc_edit_result *result) {
	size_t rules = 0;
	for (size_t i = 0; i < args->count; i++)
		rules += args->steps[i].rule_count;
	if (args->count > STEPS_MAX || rules > RULES_MAX)
		return esc_fail(request->err, -E2BIG,
				"one edit may have %d paths and %d patterns; split it", STEPS_MAX,
				RULES_MAX);
	int rc = args->unless_exists.level ? ESC_RUN(request, esc_exists_op, &args->unless_exists,
						     &result->is_ambiguous)
					   : 0;
	if (rc != 0 || result->is_ambiguous)
		return rc;
	const struct job job = { .request = request, .args = args, .result = result };
	return esc_request_transact(request, &args->name, args->may_create ? "create" : "save",
				    plan_edit, &job);
}

static void code_rule(struct esc_codec *outer, const char *key, struct esc_key_rule *rule) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_text(&codec, "glob", &rule->glob);
	esc_codec_require(&codec, rule->glob, "glob", "is missing");
	esc_code_flag(&codec, "secret", &rule->is_secret);
}

static void code_step(struct esc_codec *outer, const char *key, struct esc_edit_step *step) {
	static const char *const kinds[] = { "set", "remove", "import", "block", NULL };
	static const char *const secrecies[] = { "as-before", "secret", "plaintext", NULL };
	static const char *const forms[] = { "typed", "yaml", "string", "bytes", NULL };
	static const char *const formats[] = { "any", "dotenv", "json", "yaml", NULL };
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_CHOICE(&codec, "kind", step->kind, kinds);
	esc_code_bytes(&codec, "path", &step->path);
	if (step->kind != ESC_EDIT_REMOVE)
		esc_code_bytes(&codec, "text", &step->text);
	esc_code_flag(&codec, "allows_empty", &step->allows_empty);
	if (step->kind == ESC_EDIT_SET) {
		ESC_CODE_CHOICE(&codec, "secrecy", step->secret_mode, secrecies);
		ESC_CODE_CHOICE(&codec, "form", step->form, forms);
		esc_code_flag(&codec, "one_of_several", &step->is_one_of_several);
	} else if (step->kind == ESC_EDIT_IMPORT) {
		esc_code_bytes(&codec, "file_name", &step->file_name);
		ESC_CODE_CHOICE(&codec, "format", step->format, formats);
		esc_code_flag(&codec, "keeps_variables", &step->keeps_variables);
		esc_code_flag(&codec, "plaintext", &step->is_plaintext);
		ESC_CODE_LIST(&codec, "rules", step->rules, step->rule_count, code_rule);
	}
}

static void code_args(struct esc_codec *codec, struct esc_edit_args *args) {
	esc_code_target(codec, &args->name);
	esc_code_name(codec, "unless_exists", &args->unless_exists);
	ESC_CODE_LIST(codec, "steps", args->steps, args->count, code_step);
	esc_code_flag(codec, "may_create", &args->may_create);
	esc_code_flag(codec, "replaces_state", &args->replaces_state);
	ESC_CODE_NUMBER(codec, "foreign", args->foreign, ESC_FOREIGN_ALLOWED);
}

static void code_result(struct esc_codec *codec, const struct esc_edit_args *args,
			struct esc_edit_result *result) {
	if (args->unless_exists.level)
		esc_code_flag(codec, "ambiguous", &result->is_ambiguous);
	esc_code_flag(codec, "created", &result->was_created);
	esc_code_bytes(codec, "notices", &result->notices);
	esc_code_bytes(codec, "secret", &result->secret);
	esc_code_bytes(codec, "plain", &result->plain);
	esc_code_bytes(codec, "exposed", &result->exposed);
}

ESC_DEFINE_OP(esc_edit_op, "edit", ESC_OP_ON_ENV | ESC_OP_MUTATES, edit, code_args, code_result);
