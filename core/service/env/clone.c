/* The operation `clone` of env.h. */
#include "core/lang/edit/seal.h"
#include "core/lang/yaml/yaml_read.h"
#include "core/service/access/grant.h"
#include "core/service/env/env.h"
#include "core/service/env/txn_helpers.h"
#include "core/service/eval/evaluation.h"
#include "core/service/runtime/damage.h"

struct copy {
	struct esc_transaction *transaction;
	const struct esc_record *from;
	struct esc_record *to;
	const struct esc_cipher *old_cipher, *new_cipher;
	uint32_t revision; /* of `from`; it becomes the copy's latest */
};

static int copy_text(const struct copy *copy, uint32_t revision, struct esc_str *ret,
		     struct esc_err *err) {
	int rc = esc_transaction_text(copy->transaction, copy->from, revision, ret, err);
	return rc < 0 ? rc
		      : esc_reseal(copy->transaction->arena, esc_str_of(copy->from->name.text),
				   *ret, copy->old_cipher, copy->new_cipher, ret, err);
}

/* An old revision may import what is gone, or closed to the caller. Its copy then does not open. */
static void grant_where_allowed(const struct copy *copy, struct esc_names imports) {
	struct esc_transaction *transaction = copy->transaction;
	struct esc_evaluation evaluation = { .service = transaction->service,
					     .record = copy->to,
					     .author = transaction->caller };
	for (size_t i = 0; i < imports.count; i++) {
		ESC_HELD(held);
		const struct esc_record *imported;
		if (esc_evaluation_import(&evaluation, imports.items[i], &held, &imported,
					  &(struct esc_err){ 0 }) == 0)
			(void)esc_grant_add(transaction, imported, copy->to,
					    &(struct esc_err){ 0 });
	}
}

/* Copies every revision but the latest. A retracted revision keeps its number, but not its text. */
static int copy_history(const struct copy *copy, struct esc_err *err) {
	struct esc_transaction *transaction = copy->transaction;
	struct esc_history history = { 0 };
	int rc = ESC_REPO_CALL(transaction->service, history, copy->from, 1, transaction->arena,
			       &history, err);
	struct esc_record from = *copy->from;
	esc_retract_lost(&from, history, transaction->arena);
	for (size_t i = 0; rc == 0 && i + 1 < history.count; i++) {
		struct esc_str text = ESC_STR("");
		if (!esc_record_retraction(&from, history.items[i].revision)) {
			rc = copy_text(copy, history.items[i].revision, &text, err);
			grant_where_allowed(copy, history.items[i].imports);
		}
		esc_transaction_add_revision(transaction, copy->to, history.items[i], text);
	}
	copy->to->retractions = from.retractions;
	copy->to->retraction_count = from.retraction_count;
	return rc;
}

/* The caller owns the copy. The copy keeps the group of `from`, unless that group has no rights. */
static int copy_access(const struct copy *copy, struct esc_err *err) {
	const struct esc_caller *caller = copy->transaction->caller;
	struct esc_policy policy = copy->from->policy;
	policy.uid = caller->uid;
	if (caller->uid != 0 && !esc_caller_in_group(caller, policy.gid)) {
		if (policy.mode & 070 & (policy.has_acl ? policy.group_rights << 3 : 070))
			return esc_fail(err, -EPERM,
					"%s is shared with group %u, which user %u is not in; "
					"clone it without its access",
					copy->from->name.text, policy.gid, caller->uid);
		policy.gid = caller->gid;
	}
	copy->to->policy = policy;
	return 0;
}

static void warn_of_rotators(const struct esc_definition *definition, struct esc_buf *buf) {
	ESC_ARENA(arena);
	const struct esc_document *document =
		esc_document_parse(&arena, definition->label, definition->text);
	struct esc_diagnostics warnings = { .arena = &arena };
	for (size_t i = 0; document && i < document->rotation_site_count; i++)
		esc_warn(&warnings, &document->rotation_sites[i].arguments->key->place,
			 "the copy has this rotator too; unless its inputs are changed, rotating "
			 "either may end the other's credential");
	esc_diagnostics_write(buf, &warnings, ESC_WARNING);
}

static int copy_all(const struct copy *copy, const struct esc_clone_args *args,
		    struct esc_err *err) {
	struct esc_transaction *transaction = copy->transaction;
	struct esc_definition latest = { .label = esc_str_of(copy->from->name.text),

					 .authorship = ESC_TEXT_STORED };
	int rc = args->history ? copy_history(copy, err) : 0;
	if (!args->history)
		esc_transaction_add_revision(
			transaction, copy->to,
			(struct esc_revision_info){ .made = transaction->stamp }, ESC_STR(""));
	if (rc == 0)
		rc = copy_text(copy, copy->revision, &latest.text, err);
	esc_buf_done(transaction->diagnostics);
	if (rc == 0)
		rc = esc_transaction_save(transaction, copy->to, &latest, err);
	if (rc == 0)
		warn_of_rotators(&latest, transaction->diagnostics);
	for (size_t i = 0; args->tags && i < copy->from->tag_count; i++)
		esc_transaction_set_tag(transaction, copy->to, copy->from->tags[i]);
	if (args->labels) {
		copy->to->labels = copy->from->labels;
		copy->to->label_count = copy->from->label_count;
	}
	return rc == 0 && args->access ? copy_access(copy, err) : rc;
}

static int plan_clone(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_clone_args *args = context;
	struct copy copy = { .transaction = transaction, .from = transaction->record };
	int rc = esc_authz_rights(copy.from, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = esc_record_readable(copy.from, &args->version, &copy.revision, err);
	if (rc == 0 && args->tags)
		rc = esc_record_require(copy.from, ESC_PART_TAGS, err);
	if (rc == 0 && args->history && copy.revision != copy.from->latest)
		return esc_fail(
			err, -EINVAL,
			"the history can be preserved only in a clone of the latest revision");
	if (rc == 0)
		rc = esc_transaction_read(transaction, &args->to, &copy.to, err);
	if (rc == 0)
		rc = esc_transaction_create(transaction, copy.to, err);
	if (rc == 0)
		rc = esc_transaction_cipher(transaction, copy.from, &copy.old_cipher, err);
	if (rc == 0)
		rc = esc_transaction_cipher(transaction, copy.to, &copy.new_cipher, err);
	if (rc == 0)
		rc = copy_all(&copy, args, err);
	if (rc != 0)
		return rc;
	struct esc_arena *arena = transaction->arena;
	esc_transaction_record(
		transaction, copy.from,
		(struct esc_event){ .revision = copy.revision,
				    .detail = esc_arena_printf(arena, "to %s", args->to.text) });
	esc_transaction_audit(transaction, copy.to,
			      (struct esc_event){ .revision = copy.to->latest,
						  .detail = esc_arena_printf(arena, "from %s",
									     args->from.text) });
	return 0;
}

static int clone_env(struct esc_request *request, const struct esc_clone_args *args) {
	struct esc_err *err = request->err;
	if (args->to.level != ESC_ENV)
		return esc_fail(err, -EINVAL, "%s does not name an environment",
				ESC_QUOTE_TEXT(args->to.text));
	struct esc_name from = esc_name_ancestor(&args->from, ESC_ORG),
			to = esc_name_ancestor(&args->to, ESC_ORG);
	if (!esc_name_eq(&from, &to))
		return esc_fail(err, -EINVAL, "a clone must be in the same org, %s", from.text);
	if (args->tags && !args->history)
		return esc_fail(err, -EINVAL,
				"revision tags can be preserved only together with the history; "
				"add --preserve-history");
	return esc_request_transact(request, &args->from, "clone", plan_clone, args);
}

static void code_args(struct esc_codec *codec, struct esc_clone_args *args) {
	esc_code_name(codec, "from", &args->from);
	esc_code_name(codec, "to", &args->to);
	esc_code_version(codec, "version", &args->version);
	esc_code_flag(codec, "history", &args->history);
	esc_code_flag(codec, "tags", &args->tags);
	esc_code_flag(codec, "labels", &args->labels);
	esc_code_flag(codec, "access", &args->access);
}

ESC_DEFINE_CHANGE(esc_clone_op, "clone", ESC_OP_ON_ENV | ESC_OP_SLOW, clone_env, code_args);
