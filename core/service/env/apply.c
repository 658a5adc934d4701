#include "core/service/env/apply.h"

#include "core/base/limits.h"
#include "core/base/map.h"
#include "core/lang/edit/seal.h"
#include "core/service/access/foreign_owner.h"
#include "core/service/access/imports.h"
#include "core/service/env/txn_helpers.h"

struct order {
	struct esc_arena arena;
	struct esc_map unplaced; /* by name */
	size_t *places;          /* of the items, in the order of saving */
	struct esc_applied *items;
	size_t count;
};

static void order_done(struct order *order) {
	esc_map_done(&order->unplaced);
	esc_arena_done(&order->arena);
}

/* A cycle, a bad name or too great a depth is left for the evaluation to report. */
static void place(struct order *order, struct esc_applied *item, size_t depth) {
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
static int keep_secrets(struct esc_transaction *transaction,
			const struct esc_application *application,
			struct esc_definition *definition, struct esc_err *err) {
	struct esc_str given = definition->text;
	int rc = esc_step_keep_secrets(transaction, transaction->record, definition,
				       &definition->text, err);
	if (rc < 0)
		return esc_fail(err, rc, "%s", ESC_QUOTE(definition->label));
	if (definition->text.ptr == given.ptr || application->allow_plaintext)
		return 0;
	return esc_fail(
		err, -EINVAL,
		"%s has plain text where %s has a secret; seal it with `escfs env encrypt`, or "
		"pass --allow-plaintext to store it as a secret",
		ESC_QUOTE(definition->label), transaction->record->name.text);
}

/* Sealing gives new ciphertext each time, so a file with plaintext is compared decrypted. Text
 * that cannot be sealed counts as changed, and saving it says why. */
static int compare(struct esc_transaction *transaction, const struct esc_application *application,
		   struct esc_applied *item, struct esc_definition definition,
		   struct esc_err *err) {
	struct esc_arena *arena = transaction->arena;
	struct esc_err ignored = { 0 };
	const struct esc_cipher *cipher;
	struct esc_str text, sealed, old, new;
	int rc = esc_step_cipher(transaction, transaction->record, &cipher, err);
	if (rc == 0 && item->effect == ESC_KEPT && !esc_str_eq(item->before, item->text))
		rc = keep_secrets(transaction, application, &definition, err);
	if (rc == 0)
		rc = esc_step_keep_states(transaction, transaction->record, &definition, NULL,
					  &text, err);
	if (rc != 0 || esc_str_eq(item->before, item->text))
		return rc;
	bool same = esc_str_eq(item->before, text);
	if (esc_seal(arena, item->label, definition.text, cipher, &sealed, &ignored) == 0 &&
	    !esc_str_eq(sealed, definition.text)) {
		if (!application->allow_plaintext)
			return esc_fail(err, -EINVAL,
					"%s holds a secret in plaintext; seal it with `escfs env "
					"encrypt`, or pass --allow-plaintext",
					ESC_QUOTE(item->label));
		same = esc_seal(arena, item->label, text, cipher, &sealed, &ignored) == 0 &&
		       esc_unseal(arena, item->label, sealed, cipher, &new, &ignored) == 0 &&
		       esc_unseal(arena, item->label, item->before, cipher, &old, &ignored) == 0 &&
		       esc_str_eq(old, new);
	}
	if (!same && item->effect == ESC_KEPT)
		item->effect = ESC_UPDATED;
	return 0;
}

/* All the new ones are made first, so that a cycle among them is seen as a cycle. */
static int make_if_new(struct esc_transaction *transaction, struct esc_applied *item,
		       struct esc_err *err) {
	int rc = esc_transaction_read(transaction, &item->name, &transaction->record, err);
	if (rc != 0)
		return rc;
	struct esc_record *record = transaction->record;
	item->effect = record->exists ? ESC_KEPT : ESC_CREATED;
	item->before = ESC_STR("");
	if (record->exists)
		return 0;
	rc = esc_step_create(transaction, record, err);
	esc_step_revision(transaction, record, (struct esc_saved){ .made = transaction->mark },
			  item->before);
	return rc;
}

static int read_existing(struct esc_transaction *transaction,
			 const struct esc_application *application, struct esc_applied *item,
			 struct esc_err *err) {
	const struct esc_record *record = transaction->record;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0 && !application->allow_foreign)
		rc = esc_foreign_check(
			&(struct esc_foreign_save){ .service = transaction->service,
						    .caller = transaction->caller,
						    .record = record,
						    .allowance = ESC_FOREIGN_REFUSED },
			err);
	return rc < 0 ? rc : esc_step_read_replaced(transaction, record, &item->before, err);
}

static void move_tag(struct esc_transaction *transaction, const char *tag,
		     struct esc_applied *item) {
	struct esc_record *record = transaction->record;
	struct esc_version version;
	uint32_t revision = 0;
	if (esc_version_parse(esc_str_of(tag), &version, NULL) == 0)
		(void)esc_record_revision(record, &version, &revision, NULL);
	item->tag_moved = revision != record->latest;
	if (!item->tag_moved)
		return;
	esc_step_tag(transaction, record,
		     (struct esc_tag){ .name = esc_str_of(tag),
				       .revision = record->latest,
				       .moved = transaction->mark });
	struct esc_str path =
		esc_arena_printf(transaction->arena, "%s/@%s", record->name.text, tag);
	esc_transaction_audit(transaction, record,
			      (struct esc_event){ .kind = ESC_STR("tag"),
						  .path = path,
						  .revision = record->latest });
}

static int apply_one(struct esc_transaction *transaction, const struct esc_application *application,
		     struct esc_applied *item, struct esc_err *err) {
	const struct esc_definition
		definition = { .label = item->label,
			       .text = item->text,
			       .diagnostics = application->diagnostics,
			       .replaces_state = application->replaces_state,
			       .foreign = ESC_FOREIGN_ALLOWED /* read_existing() checks */ };
	int rc = esc_transaction_read(transaction, &item->name, &transaction->record, err);
	if (rc == 0 && item->effect != ESC_CREATED)
		rc = read_existing(transaction, application, item, err);
	if (rc == 0)
		rc = compare(transaction, application, item, definition, err);
	if (rc == 0 && item->effect == ESC_UPDATED && !item->text.len)
		return esc_fail(err, -EBADMSG,
				"%s is empty; to remove every value, write \"values: {}\"",
				ESC_QUOTE(item->label));
	struct esc_record *record = transaction->record;
	if (rc == 0)
		rc = (item->effect == ESC_KEPT ? esc_step_confirm : esc_step_save)(
			transaction, record, &definition, err);
	if (rc != 0)
		return rc;

	const struct esc_str *saved =
		esc_change_definition(&transaction->change, &record->id, record->latest);
	item->before = esc_arena_copy(application->arena, item->before);
	item->after = saved ? esc_arena_copy(application->arena, *saved) : item->before;
	item->revision = record->latest;
	struct esc_str kind = item->effect == ESC_CREATED ? ESC_STR("create") : ESC_STR("save");
	if (saved)
		esc_transaction_audit(
			transaction, record,
			(struct esc_event){ .kind = kind, .revision = record->latest });
	if (application->tag)
		move_tag(transaction, application->tag, item);
	return application->arena->exhausted ? esc_fail_memory(err) : 0;
}

static int plan_apply(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct esc_application *application = context;
	ESC_AUTO(order_done) struct order order = { .items = application->items };
	for (size_t i = 0; i < application->count; i++)
		if (esc_map_put(&order.unplaced, esc_str_of(application->items[i].name.text),
				&application->items[i]) < 0)
			return esc_fail_memory(err);
	for (size_t i = 0; i < application->count; i++)
		place(&order,
		      esc_map_get(&order.unplaced, esc_str_of(application->items[i].name.text)), 0);

	esc_buf_done(application->diagnostics);
	int rc = order.arena.exhausted ? esc_fail_memory(err) : 0;
	for (size_t i = 0; rc == 0 && i < order.count; i++)
		rc = make_if_new(transaction, &order.items[i], err);
	for (size_t i = 0; rc == 0 && i < order.count; i++)
		rc = apply_one(transaction, application, &order.items[order.places[i]], err);
	if (application->dry_run)
		transaction->change.count = 0;
	return rc;
}

int esc_apply(struct esc_service *service, const struct esc_caller *caller,
	      const struct esc_application *application, struct esc_err *err) {
	struct esc_version tag;
	int rc = application->tag ? esc_version_parse(esc_str_of(application->tag), &tag, err) : 0;
	if (rc == 0 && application->tag && (tag.number || esc_version_is_latest(&tag)))
		return esc_fail(err, -EINVAL, "%s cannot be set as a tag; choose another name",
				ESC_QUOTE_TEXT(application->tag));
	return rc < 0 ? rc
		      : esc_transact(service, caller, &(struct esc_name){ 0 }, "save", plan_apply,
				     (void *)application, err);
}
