#include "core/service/migrate/links.h"

#include "core/service/access/grant.h"

#include "core/service/eval/evaluation.h"
#include "core/service/migrate/provenance.h"

struct linking {
	struct esc_migration *migration;
	struct esc_transaction *transaction;
	struct esc_provenance provenance;
	struct esc_map seen; /* the spellings */
};

static void linking_done(struct linking *linking) {
	esc_provenance_done(&linking->provenance);
	esc_map_done(&linking->seen);
}

/* Whoever wrote a definition over there must not come to read what was here before. */
static int grant(struct linking *linking, struct esc_str spelling, struct esc_err *err) {
	struct esc_transaction *transaction = linking->transaction;
	struct esc_migration *migration = linking->migration;
	struct esc_record *record = transaction->record;
	struct esc_evaluation evaluation = { .service = transaction->service,
					     .record = record,
					     .author = transaction->caller };
	ESC_HELD(held);
	ESC_PROVENANCE(other);
	const struct esc_record *imported = NULL;
	int rc = esc_evaluation_import(&evaluation, spelling, &held, &imported, err);
	if (rc == -ENOENT || rc == -EINVAL || rc == -EACCES) { /* that revision does not open */
		esc_err_clear(err);
		return 0;
	}
	if (rc != 0 || esc_provenance_has_grant(&linking->provenance, &imported->id))
		return rc;
	rc = esc_provenance_read(transaction->service->source, imported, migration->address,
				 transaction->arena, &other, err);
	if (rc != 0)
		return rc;
	if (!other.json) {
		esc_concern_add(migration, ESC_CONCERN_BROKEN, &record->name,
				"it imports %s, which is not a copy; `escfs env access regrant` "
				"allows that",
				imported->name.text);
		return 0;
	}
	rc = esc_grant_add(transaction, imported, record, err);
	return rc != 0 ? rc : esc_provenance_add_grant(&linking->provenance, &imported->id, err);
}

static int grant_all(struct linking *linking, struct esc_names imports, struct esc_err *err) {
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < imports.count; i++)
		if (!esc_map_get(&linking->seen, imports.items[i]))
			rc = esc_map_put(&linking->seen, imports.items[i], linking) < 0
				     ? esc_fail_memory(err)
				     : grant(linking, imports.items[i], err);
	return rc;
}

static int plan_links(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	ESC_AUTO(linking_done)
	struct linking linking = { .migration = context, .transaction = transaction };
	struct esc_repository *source = transaction->service->source;
	const struct esc_record *record = transaction->record;
	const char *address = linking.migration->address;
	struct esc_history history = { 0 };
	int rc = esc_provenance_read(source, record, address, transaction->arena,
				     &linking.provenance, err);
	if (rc != 0 || !esc_provenance_is_intact(&linking.provenance, record))
		return rc;
	rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = source->ops->history(source, record, 1, transaction->arena, &history, err);
	for (size_t i = 0; rc == 0 && i < history.count; i++)
		if (!esc_record_retraction(record, history.items[i].revision))
			rc = grant_all(&linking, history.items[i].imports, err);
	if (rc != 0 || !transaction->change.count)
		return rc;
	esc_provenance_write(transaction, record, address, &linking.provenance);
	esc_transaction_record(
		transaction, record,
		(struct esc_event){ .revision = record->latest, .detail = ESC_STR("grants") });
	return 0;
}

int esc_links_make(struct esc_migration *migration, const struct esc_name *name,
		   struct esc_err *err) {
	return esc_transact(migration->service, migration->caller, name, ESC_MIGRATE_EVENT,
			    plan_links, migration, err);
}

void esc_links_try(struct esc_migration *migration, const struct esc_name *name) {
	for (size_t i = 0; i < migration->concern_count; i++) {
		const struct esc_concern *it = &migration->concerns[i];
		if (it->kind <= ESC_CONCERN_BROKEN && it->kind != ESC_CONCERN_LOSS &&
		    strcmp(it->name, name->text) == 0)
			return;
	}
	const struct esc_request request = { .service = migration->service,
					     .caller = migration->caller };
	if (ESC_RUN(&request, esc_check_op, &(struct esc_ref){ *name }, NULL) < 0)
		esc_concern_add(migration, ESC_CONCERN_BROKEN, name,
				"it has errors here, which `escfs open %s` shows", name->text);
}
