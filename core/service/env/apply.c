#include "core/service/env/apply.h"

#include "core/base/limits.h"
#include "core/lang/edit/seal.h"
#include "core/service/access/foreign_owner.h"
#include "core/service/access/imports.h"
#include "core/service/env/txn_helpers.h"

struct job {
	const struct esc_apply_args *args;
	struct esc_applied *results;
	struct esc_arena *arena; /* of the results */
};

struct order {
	struct esc_arena arena;
	struct esc_map unplaced; /* by name */
	size_t *places;          /* of the items, in the order of saving */
	struct esc_apply_item *items;
	size_t count;
};

static void order_done(struct order *order) {
	esc_map_done(&order->unplaced);
	esc_arena_done(&order->arena);
}

/* A cycle, a bad name or too great a depth is left for the evaluation to report. */
static void place(struct order *order, const struct esc_apply_item *item, size_t depth) {
	if (!item)
		return;
	esc_map_remove(&order->unplaced, esc_str_of(item->name.text));
	ESC_ARENA(arena);
	struct esc_name org = esc_name_ancestor(&item->name, ESC_ORG);
	struct esc_names imports =
		esc_imports_of(esc_document_parse(&arena, item->label, item->text), &arena);
	for (size_t i = 0; i < imports.count && depth <= ESC_IMPORT_DEPTH_MAX; i++) {
		struct esc_ref ref;
		if (esc_ref_parse_import(&org, imports.items[i], &ref, NULL) == 0)
			place(order, esc_map_get(&order->unplaced, esc_str_of(ref.name.text)),
			      depth + 1);
	}
	ESC_APPEND(&order->arena, order->places, order->count, (size_t)(item - order->items));
}

/* Gives the file's text the secrets that a save would keep, if plaintext is allowed. */
static int keep_secrets(struct esc_transaction *transaction, const struct esc_apply_args *args,
			struct esc_definition *definition, struct esc_err *err) {
	struct esc_str given = definition->text;
	int rc = esc_transaction_keep_secrets(transaction, transaction->record, definition,
					      &definition->text, err);
	if (rc < 0)
		return esc_fail(err, rc, "%s", ESC_QUOTE(definition->label));
	if (definition->text.ptr == given.ptr || args->allow_plaintext)
		return 0;
	return esc_fail(
		err, -EINVAL,
		"%s has plain text where %s has a secret; seal it with `escfs env encrypt`, or "
		"pass --allow-plaintext to store it as a secret",
		ESC_QUOTE(definition->label), transaction->record->name.text);
}

/* Sealing gives new ciphertext each time, so a file with plaintext is compared decrypted. Text
 * that cannot be sealed counts as changed, and saving it says why. */
static int compare(struct esc_transaction *transaction, const struct esc_apply_args *args,
		   struct esc_applied *result, struct esc_definition definition,
		   struct esc_err *err) {
	struct esc_arena *arena = transaction->arena;
	struct esc_err ignored = { 0 };
	const struct esc_cipher *cipher;
	struct esc_str given = definition.text, text, sealed, old, new;
	int rc = esc_transaction_cipher(transaction, transaction->record, &cipher, err);
	if (rc == 0 && result->effect == ESC_KEPT && !esc_str_eq(result->before, given))
		rc = keep_secrets(transaction, args, &definition, err);
	if (rc == 0)
		rc = esc_transaction_keep_states(transaction, transaction->record, &definition,
						 NULL, &text, err);
	if (rc != 0 || esc_str_eq(result->before, given))
		return rc;
	bool same = esc_str_eq(result->before, text);
	if (esc_seal(arena, definition.label, definition.text, cipher, &sealed, &ignored) == 0 &&
	    !esc_str_eq(sealed, definition.text)) {
		if (!args->allow_plaintext)
			return esc_fail(err, -EINVAL,
					"%s holds a secret in plaintext; seal it with `escfs env "
					"encrypt`, or pass --allow-plaintext",
					ESC_QUOTE(definition.label));
		same = esc_seal(arena, definition.label, text, cipher, &sealed, &ignored) == 0 &&
		       esc_unseal(arena, definition.label, sealed, cipher, &new, &ignored) == 0 &&
		       esc_unseal(arena, definition.label, result->before, cipher, &old,
				  &ignored) == 0 &&
		       esc_str_eq(old, new);
	}
	if (!same && result->effect == ESC_KEPT)
		result->effect = ESC_UPDATED;
	return 0;
}

/* All the new ones are made first, so that a cycle among them is seen as a cycle. */
static int make_if_new(struct esc_transaction *transaction, const struct esc_apply_item *item,
		       struct esc_applied *result, struct esc_err *err) {
	int rc = esc_transaction_read(transaction, &item->name, &transaction->record, err);
	if (rc != 0)
		return rc;
	struct esc_record *record = transaction->record;
	result->effect = record->exists ? ESC_KEPT : ESC_CREATED;
	result->before = ESC_STR("");
	if (record->exists)
		return 0;
	rc = esc_transaction_create(transaction, record, err);
	esc_transaction_add_revision(transaction, record,
				     (struct esc_revision_info){ .made = transaction->stamp },
				     result->before);
	return rc;
}

static int read_existing(struct esc_transaction *transaction, const struct esc_apply_args *args,
			 struct esc_applied *result, struct esc_err *err) {
	const struct esc_record *record = transaction->record;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0 && !args->allow_foreign)
		rc = esc_foreign_check(
			&(struct esc_foreign_save){ .service = transaction->service,
						    .caller = transaction->caller,
						    .record = record,
						    .allowance = ESC_FOREIGN_REFUSED },
			err);
	return rc < 0 ? rc
		      : esc_transaction_replaced_text(transaction, record, &result->before, err);
}

static void move_tag(struct esc_transaction *transaction, const char *tag,
		     struct esc_applied *result) {
	struct esc_record *record = transaction->record;
	struct esc_version version;
	uint32_t revision = 0;
	if (esc_version_parse(esc_str_of(tag), &version, NULL) == 0)
		(void)esc_record_revision(record, &version, &revision, NULL);
	result->tag_moved = revision != record->latest;
	if (!result->tag_moved)
		return;
	esc_transaction_set_tag(transaction, record,
				(struct esc_tag){ .name = esc_str_of(tag),
						  .revision = record->latest,
						  .moved = transaction->stamp });
	struct esc_str path =
		esc_arena_printf(transaction->arena, "%s/@%s", record->name.text, tag);
	esc_transaction_audit(transaction, record,
			      (struct esc_event){ .kind = ESC_STR("tag"),
						  .path = path,
						  .revision = record->latest });
}

static int apply_one(struct esc_transaction *transaction, const struct job *job, size_t index,
		     struct esc_err *err) {
	const struct esc_apply_args *args = job->args;
	const struct esc_apply_item *item = &args->items[index];
	struct esc_applied *result = &job->results[index];
	const struct esc_definition
		definition = { .label = item->label,
			       .text = item->text,

			       .replaces_state = args->replaces_state,
			       .foreign = ESC_FOREIGN_ALLOWED /* read_existing() checks */ };
	int rc = esc_transaction_read(transaction, &item->name, &transaction->record, err);
	if (rc == 0 && result->effect != ESC_CREATED)
		rc = read_existing(transaction, args, result, err);
	if (rc == 0)
		rc = compare(transaction, args, result, definition, err);
	if (rc == 0 && result->effect == ESC_UPDATED && !item->text.len)
		return esc_fail(err, -EBADMSG,
				"%s is empty; to remove every value, write \"values: {}\"",
				ESC_QUOTE(item->label));
	struct esc_record *record = transaction->record;
	if (rc == 0)
		rc = (result->effect == ESC_KEPT ? esc_transaction_recheck : esc_transaction_save)(
			transaction, record, &definition, err);
	if (rc != 0)
		return rc;

	const struct esc_str *saved =
		esc_change_definition(&transaction->change, &record->id, record->latest);
	result->before = esc_arena_copy(job->arena, result->before);
	result->after = saved ? esc_arena_copy(job->arena, *saved) : result->before;
	result->revision = record->latest;
	struct esc_str kind = result->effect == ESC_CREATED ? ESC_STR("create") : ESC_STR("save");
	if (saved)
		esc_transaction_audit(
			transaction, record,
			(struct esc_event){ .kind = kind, .revision = record->latest });
	if (args->tag)
		move_tag(transaction, args->tag, result);
	return job->arena->exhausted ? esc_fail_memory(err) : 0;
}

static int plan_apply(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct job *job = context;
	const struct esc_apply_args *args = job->args;
	ESC_AUTO(order_done) struct order order = { .items = args->items };
	for (size_t i = 0; i < args->count; i++)
		if (esc_map_put(&order.unplaced, esc_str_of(args->items[i].name.text),
				&args->items[i]) < 0)
			return esc_fail_memory(err);
	for (size_t i = 0; i < args->count; i++)
		place(&order, esc_map_get(&order.unplaced, esc_str_of(args->items[i].name.text)),
		      0);

	esc_buf_done(transaction->diagnostics);
	int rc = order.arena.exhausted ? esc_fail_memory(err) : 0;
	for (size_t i = 0; rc == 0 && i < order.count; i++)
		rc = make_if_new(transaction, &args->items[i], &job->results[i], err);
	for (size_t i = 0; rc == 0 && i < order.count; i++)
		rc = apply_one(transaction, job, order.places[i], err);
	if (args->dry_run)
		transaction->change.count = 0;
	return rc;
}

static int check_items(const struct esc_apply_args *args, struct esc_err *err) {
	ESC_AUTO(esc_map_done) struct esc_map seen = { 0 };
	for (size_t i = 0; i < args->count; i++) {
		const struct esc_name *name = &args->items[i].name;
		struct esc_name org = esc_name_ancestor(name, ESC_ORG),
				first = esc_name_ancestor(&args->items[0].name, ESC_ORG);
		if (name->level != ESC_ENV)
			return esc_fail(err, -EINVAL, "%s does not name an environment",
					ESC_QUOTE_TEXT(name->text));
		if (!esc_name_eq(&org, &first))
			return esc_fail(err, -EINVAL, "the environments are not in one org");
		if (esc_map_get(&seen, esc_str_of(name->text)))
			return esc_fail(err, -EINVAL, "the environments have a name twice");
		if (esc_map_put(&seen, esc_str_of(name->text), &seen) < 0)
			return esc_fail_memory(err);
	}
	return 0;
}

static int apply(struct esc_request *request, const struct esc_apply_args *args,
		 struct esc_apply_result *result) {
	struct esc_err *err = request->err;
	struct esc_version tag;
	int rc = args->tag ? esc_version_parse(esc_str_of(args->tag), &tag, err) : 0;
	if (rc == 0 && args->tag && (tag.number || esc_version_is_latest(&tag)))
		return esc_fail(err, -EINVAL, "%s cannot be set as a tag; choose another name",
				ESC_QUOTE_TEXT(args->tag));
	if (rc == 0)
		rc = check_items(args, err);
	if (rc < 0)
		return rc;
	result->items = ESC_NEW(request->arena, struct esc_applied, args->count);
	result->count = args->count;
	if (!result->items)
		return esc_fail_memory(err);
	const struct job job = { .args = args, .results = result->items, .arena = request->arena };
	return esc_request_transact(request, &(struct esc_name){ 0 }, "save", plan_apply, &job);
}

static void code_item(struct esc_codec *outer, const char *key, struct esc_apply_item *item) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_name(&codec, "name", &item->name);
	esc_code_bytes(&codec, "label", &item->label);
	esc_code_bytes(&codec, "text", &item->text);
}

static void code_args(struct esc_codec *codec, struct esc_apply_args *args) {
	esc_code_text(codec, "tag", &args->tag);
	esc_code_flag(codec, "dry_run", &args->dry_run);
	esc_code_flag(codec, "allow_plaintext", &args->allow_plaintext);
	esc_code_flag(codec, "allow_foreign", &args->allow_foreign);
	esc_code_flag(codec, "replaces_state", &args->replaces_state);
	ESC_CODE_LIST(codec, "items", args->items, args->count, code_item);
}

static void code_effect(struct esc_codec *outer, const char *key, struct esc_applied *item) {
	static const char *const effects[] = {
		[ESC_KEPT] = "kept", [ESC_CREATED] = "created", [ESC_UPDATED] = "updated", NULL
	};
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODEC_SET(&codec, item->effect,
		      esc_code_choice(&codec, "effect", item->effect, effects));
	ESC_CODE_NUMBER(&codec, "revision", item->revision, UINT32_MAX);
	esc_code_flag(&codec, "tag_moved", &item->tag_moved);
	esc_code_bytes(&codec, "before", &item->before);
	esc_code_bytes(&codec, "after", &item->after);
}

static void code_result(struct esc_codec *codec, const struct esc_apply_args *args,
			struct esc_apply_result *result) {
	ESC_CODE_LIST(codec, "effects", result->items, result->count, code_effect);
	esc_codec_require(codec, result->count == args->count, "effects",
			  "are not one for each item");
}

ESC_DEFINE_OP(esc_apply_op, "apply", ESC_OP_MUTATES | ESC_OP_SLOW, apply, code_args, code_result);
