#include "core/service/env/open.h"

#include "core/format/listing.h"
#include "core/lang/edit/seal.h"
#include "core/lang/parse/expr.h"
#include "core/service/audit/audit.h"
#include "core/service/eval/provider_error.h"
#include "core/service/eval/snapshot.h"
#include "core/service/txn/authz.h"

struct esc_str esc_ref_path(const struct esc_ref *ref, const char *file, struct esc_arena *arena) {
	ESC_BUF(path);
	esc_buf_puts(&path, ref->name.text);
	if (ref->version.number || ref->version.tag[0]) {
		esc_buf_puts(&path, "/@");
		esc_version_write(&path, &ref->version);
	}
	esc_buf_puts(&path, file);
	return esc_buf_to_arena(&path, arena);
}

/* `part` supplies the event's path, and any revision, detail and subjects. */
static int audit_open(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_record *record, struct esc_event part, int outcome,
		      struct esc_err *err) {
	struct esc_event event = esc_event_of(caller, "open", part.path, outcome);
	event.revision = part.revision;
	event.detail = part.detail;
	event.subjects = part.subjects.count ? part.subjects : (struct esc_ids){ &record->id, 1 };
	return esc_audit_outcome(service, caller, &event, outcome, err);
}

/* Finds the record, whatever the caller's rights on it, and audits a refusal above it. */
static int find(struct esc_service *service, const struct esc_caller *caller,
		const struct esc_name *name, struct esc_cached **ret, struct esc_err *err) {
	int rc = esc_authz_find(service, caller, name, 0, ret, err);
	struct esc_event event = esc_event_of(caller, "open", esc_str_of(name->text), rc);
	return rc == -EACCES ? esc_audit_outcome(service, caller, &event, rc, err) : rc;
}

static void explain_provider_errors(const struct esc_evaluation *evaluation,
				    struct esc_buf *diagnostics) {
	const struct esc_resolve_options *resolve_options = evaluation->resolve_options;
	for (size_t i = 0; resolve_options && i < resolve_options->provider_error_count; i++) {
		const struct esc_provider_error *provider_error =
			&resolve_options->provider_errors[i];
		if (!esc_id_eq(&provider_error->declarer.id, &evaluation->record->id) &&
		    esc_provider_error_is_for_caller(provider_error, evaluation->service,
						     resolve_options->caller))
			esc_provider_error_write(diagnostics, provider_error);
	}
}

static int evaluate(const struct esc_request *request, const struct esc_record *record,
		    const struct esc_evaluate_args *args, struct esc_opened *opened) {
	const struct esc_caller *caller = request->caller;
	struct esc_err *err = request->err;
	struct esc_resolve_options resolve_options = { .caller = caller,
						       .wanted = args->open.path };
	struct esc_evaluation evaluation = { .service = request->service,
					     .arena = request->arena,
					     .record = record,
					     .user = caller->uid,
					     .check = args->check,
					     .hides_secrets = args->hides_secrets,
					     .author = args->unsaved ? caller : NULL,
					     .resolve_options =
						     args->check ? NULL : &resolve_options,
					     .lifetime = args->open.lifetime };
	int rc = args->unsaved ? esc_evaluate_text(&evaluation, ESC_STR(ESC_UNSAVED_NAME),
						   *args->unsaved, err)
			       : esc_evaluate_revision(&evaluation, opened->env.revision, err);
	*opened = (struct esc_opened){ .value = evaluation.result.value,
				       .env = opened->env,
				       .subjects = evaluation.subjects,
				       .links = evaluation.links,
				       .document = evaluation.root.document,
				       .expires = resolve_options.expires };
	if (rc != 0 || !esc_diagnostics_have_errors(&evaluation.result.diagnostics))
		return rc;
	esc_diagnostics_write(request->diagnostics, &evaluation.result.diagnostics, ESC_ERROR);
	explain_provider_errors(&evaluation, request->diagnostics);
	return esc_fail(err, -EBADMSG, "cannot evaluate %s",
			args->unsaved ? "the definition" : record->name.text);
}

static void release_cleanup(void *held) {
	esc_cached_release(&(struct esc_cached *){ held });
}

/* Takes the result from the revision's snapshot, if that is complete and the same for every user. A
 * service without an audit queue runs one command, and gains nothing from a cache. */
static int share_snapshot(struct esc_service *service, const struct esc_caller *caller,
			  const struct esc_record *record, struct esc_arena *arena,
			  struct esc_opened *opened, struct esc_err *err) {
	if (!service->audit_queue)
		return 0;
	ESC_HELD(held);
	int rc = esc_revision_snapshot(esc_revision_of(service, record, opened->env.revision),
				       esc_blocking_of(caller), &held, err);
	if (rc != 0)
		return rc;
	const struct esc_snapshot *snapshot = held->content;
	if (!snapshot->root || snapshot->program || snapshot->is_personal)
		return 0;
	if (!esc_arena_add_cleanup(arena, held, release_cleanup))
		return esc_fail_memory(err);
	*opened = (struct esc_opened){ .value = snapshot->root,
				       .env = opened->env,
				       .subjects = snapshot->subjects,
				       .links = snapshot->links,
				       .shared = esc_cached_hold(held) };
	return 0;
}

static bool calls_provider(const struct esc_expr *expr) {
	if (expr->kind == ESC_EXPR_LITERAL || expr->kind == ESC_EXPR_REFERENCE)
		return false;
	bool calls = expr->kind == ESC_EXPR_CALL &&
		     (expr->function == ESC_FN_OPEN || expr->function == ESC_FN_ROTATE);
	for (size_t i = 0; !calls && i < expr->count; i++)
		calls = calls_provider(&expr->operands[i]);
	return calls;
}

/* A plug-in runs as the service's user, so its inputs are for those who could save them. */
static int check_provider_calls(const struct esc_record *org, const struct esc_caller *caller,
				struct esc_str text, struct esc_err *err) {
	if (esc_policy_allows(&org->policy, caller, ESC_MAY_CREATE))
		return 0;
	ESC_ARENA(scratch);
	const struct esc_document *document =
		esc_document_parse(&scratch, ESC_STR(ESC_UNSAVED_NAME), text);
	if (!document)
		return esc_fail_exhausted(err);
	if (!document->values || !calls_provider(document->values))
		return 0;
	int rc = esc_authz_rights(org, caller, ESC_MAY_CREATE, err);
	return esc_fail(err, rc, "cannot call a provider from an unsaved definition");
}

static enum esc_rights rights_to_open(const struct esc_record *record) {
	return record->name.level == ESC_ENV ? ESC_MAY_OPEN : ESC_SEARCH;
}

int esc_open(const struct esc_request *request, const struct esc_evaluate_args *args,
	     struct esc_opened *ret) {
	struct esc_service *service = request->service;
	const struct esc_caller *caller = request->caller;
	struct esc_err *err = request->err;
	const struct esc_ref *ref = &args->open.ref;
	if (ref->name.level != (args->unsaved ? ESC_ORG : ESC_ENV))
		return esc_fail(err, -EINVAL, "%s is not an %s", ESC_QUOTE_TEXT(ref->name.text),
				esc_level_noun(args->unsaved ? ESC_ORG : ESC_ENV));
	ESC_HELD(held);
	int rc = find(service, caller, &ref->name, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	struct esc_opened opened = { .env.id = record->id };
	rc = esc_authz_rights(record, caller, rights_to_open(record), err);
	if (rc == 0 && args->unsaved && !args->check)
		rc = check_provider_calls(record, caller, *args->unsaved, err);
	if (rc == 0 && !args->unsaved)
		rc = esc_authz_version(record, caller, &ref->version, &opened.env.revision, err);
	if (rc == 0 && !args->unsaved && !args->check)
		rc = share_snapshot(service, caller, record, request->arena, &opened, err);
	if (rc == 0 && !opened.shared)
		rc = caller->is_nonblocking ? ESC_WOULD_BLOCK
					    : evaluate(request, record, args, &opened);
	opened.was_past = !args->unsaved && esc_revision_is_past(record, opened.env.revision);

	static const char *const details[2][2] = { { "", "static" },
						   { "unsaved", "unsaved, static" } };
	struct esc_event event = {
		.path = esc_ref_path(ref, "", request->arena),
		.revision = opened.env.revision,
		.detail = esc_str_of(details[args->unsaved != NULL][args->check]),
		.subjects = opened.subjects,
	};
	rc = audit_open(service, caller, record, event, rc, err);
	if (rc == 0)
		*ret = opened;
	return rc;
}

/* Any change that could break a link invalidates the snapshot. */
static bool is_current(struct esc_service *service, const struct esc_record *record,
		       const struct esc_opened *opened) {
	ESC_HELD(held);
	return opened->shared &&
	       esc_revision_snapshot(esc_revision_of(service, record, opened->env.revision),
				     ESC_NONBLOCKING, &held, &(struct esc_err){ 0 }) == 0 &&
	       held == opened->shared;
}

int esc_opened_check(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_ref *ref, const struct esc_opened *opened,
		     struct esc_err *err) {
	ESC_HELD(held);
	int rc = esc_authz_find(service, caller, &ref->name, 0, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	if (!esc_id_eq(&record->id, &opened->env.id))
		return esc_fail(err, -ENOENT, "%s was deleted after it was opened", ref->name.text);
	rc = esc_authz_rights(record, caller, rights_to_open(record), err);
	if (rc == 0 && opened->env.revision)
		rc = esc_record_readable(record, &(struct esc_version){ opened->env.revision },
					 &(uint32_t){ 0 }, err);
	/* A later save does not end a session: its values were the latest when it was opened. */
	if (rc == 0 && opened->was_past)
		rc = esc_authz_revision(record, caller, opened->env.revision, err);
	if (rc != 0 || is_current(service, record, opened))
		return rc;
	return caller->is_nonblocking
		       ? ESC_WOULD_BLOCK
		       : esc_import_links_check(service, caller, &ref->name, opened->links, err);
}

ESC_DEFINE_LOCAL_OP(esc_evaluate_op, "evaluate", ESC_OP_ON_NAME, esc_open);

static int open_env(struct esc_request *request, const struct esc_open_args *args,
		    struct esc_open_result *result) {
	struct esc_opened opened = { 0 };
	int rc = esc_open(request, &(struct esc_evaluate_args){ .open = *args }, &opened);
	*result = (struct esc_open_result){ .value = opened.value, .expires = opened.expires };
	return rc;
}

static void code_step(struct esc_codec *outer, const char *key, struct esc_step *step) {
	ESC_CODEC_GROUP(codec, outer, key);
	if (esc_codec_has(&codec, "key", step->key.ptr))
		esc_code_bytes(&codec, "key", &step->key);
	else
		ESC_CODE_NUMBER(&codec, "index", step->index, SIZE_MAX);
}

static void code_open(struct esc_codec *codec, struct esc_open_args *args) {
	esc_code_ref(codec, &args->ref);
	ESC_CODE_LIST(codec, "path", args->path.steps, args->path.count, code_step);
	ESC_CODE_TIME(codec, "lifetime", args->lifetime);
}

static void code_opened(struct esc_codec *codec, const struct esc_open_args *args,
			struct esc_open_result *result) {
	(void)args;
	ESC_CODE_TIME(codec, "expires", result->expires);
	esc_code_values(codec, "values", &result->value);
}

ESC_DEFINE_OP(esc_open_op, "open", ESC_OP_ON_ENV | ESC_OP_IDEMPOTENT | ESC_OP_SLOW, open_env,
	      code_open, code_opened);

static int check(struct esc_request *request, const struct esc_ref *ref,
		 const struct esc_value **result) {
	struct esc_opened opened = { 0 };
	int rc = esc_open(request, &(struct esc_evaluate_args){ .open.ref = *ref, .check = true },
			  &opened);
	*result = opened.value;
	return rc;
}

static void code_checked(struct esc_codec *codec, const struct esc_ref *ref,
			 const struct esc_value **result) {
	(void)ref;
	esc_code_values(codec, "values", result);
}

ESC_DEFINE_OP(esc_check_op, "check", ESC_OP_ON_ENV | ESC_OP_IDEMPOTENT | ESC_OP_SLOW, check,
	      esc_code_ref, code_checked);

static int read_definition(struct esc_request *request, const struct esc_definition_args *args,
			   struct esc_stored *ret) {
	struct esc_service *service = request->service;
	const struct esc_caller *caller = request->caller;
	struct esc_arena *arena = request->arena;
	struct esc_err *err = request->err;
	const struct esc_ref *ref = &args->ref;
	bool decrypt = args->decrypt;
	ESC_HELD(held);
	int rc = find(service, caller, &ref->name, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	const struct esc_cipher *cipher = NULL;
	struct esc_str text;
	struct esc_event event = { .path = esc_ref_path(
					   ref, "/" ESC_META_DIR "/" ESC_DEFINITION_FILE, arena),
				   .detail = esc_str_of(decrypt ? "decrypted" : "") };
	rc = esc_authz_rights(record, caller, decrypt ? ESC_MAY_SAVE : ESC_READ, err);
	if (rc == 0)
		rc = esc_authz_version(record, caller, &ref->version, &event.revision, err);
	if (rc == 0)
		rc = ESC_REPO_CALL(service, definition, record, event.revision, arena, &text, err);
	if (rc == 0 && decrypt)
		rc = ESC_REPO_CALL(service, cipher, record, arena, &cipher, err);
	if (rc == 0 && decrypt)
		rc = esc_unseal(arena, esc_str_of(record->name.text), text, cipher, &text, err);
	if (rc == 0)
		*ret = (struct esc_stored){ text, { record->id, event.revision } };
	return audit_open(service, caller, record, event, rc, err);
}

static void code_definition(struct esc_codec *codec, struct esc_definition_args *args) {
	esc_code_ref(codec, &args->ref);
	esc_code_flag(codec, "decrypt", &args->decrypt);
}

static void code_stored(struct esc_codec *codec, const struct esc_definition_args *args,
			struct esc_stored *result) {
	(void)args;
	esc_code_revision_id(codec, "base", &result->env);
	esc_code_bytes(codec, "text", &result->text);
}

ESC_DEFINE_OP(esc_definition_op, "definition", ESC_OP_ON_ENV | ESC_OP_IDEMPOTENT, read_definition,
	      code_definition, code_stored);
