/* The imports between a migration's copies. */
#include "core/service/migrate/migrate.h"

#include "core/service/access/grant.h"

#include "core/service/migrate/provenance.h"

struct link_state {
	struct esc_migration *migration;
	struct esc_transaction *transaction;
	struct esc_provenance provenance;
	struct esc_map seen; /* the spellings */
};

static void link_state_done(struct link_state *link_state) {
	esc_provenance_done(&link_state->provenance);
	esc_map_done(&link_state->seen);
}

/* Grants an import only on another copy, so that an author at the source cannot come to read what
 * this store had before. */
static int grant(struct link_state *link_state, struct esc_str spelling, struct esc_err *err) {
	struct esc_transaction *transaction = link_state->transaction;
	struct esc_migration *migration = link_state->migration;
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
	if (rc != 0 || esc_provenance_has_grant(&link_state->provenance, &imported->id))
		return rc;
	rc = esc_provenance_read(transaction->service->repo, imported, migration->address,
				 transaction->arena, &other, err);
	if (rc != 0)
		return rc;
	if (!other.json) {
		esc_migration_warn(migration, ESC_MIGRATION_WARNING_BROKEN, &record->name,
				   "it imports %s, which is not a copy; `escfs env access regrant` "
				   "allows that",
				   imported->name.text);
		return 0;
	}
	rc = esc_grant_add(transaction, imported, record, err);
	return rc != 0 ? rc : esc_provenance_add_grant(&link_state->provenance, &imported->id, err);
}

static int grant_all(struct link_state *link_state, struct esc_names imports, struct esc_err *err) {
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < imports.count; i++)
		if (!esc_map_get(&link_state->seen, imports.items[i]))
			rc = esc_map_put(&link_state->seen, imports.items[i], link_state) < 0
				     ? esc_fail_memory(err)
				     : grant(link_state, imports.items[i], err);
	return rc;
}

static int plan_links(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	ESC_AUTO(link_state_done)
	struct link_state link_state = { .migration = context, .transaction = transaction };
	struct esc_repository *repo = transaction->service->repo;
	const struct esc_record *record = transaction->record;
	const char *address = link_state.migration->address;
	struct esc_history history = { 0 };
	int rc = esc_provenance_read(repo, record, address, transaction->arena,
				     &link_state.provenance, err);
	if (rc != 0 || !esc_provenance_is_intact(&link_state.provenance, record))
		return rc;
	rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = repo->ops->history(repo, record, 1, transaction->arena, &history, err);
	for (size_t i = 0; rc == 0 && i < history.count; i++)
		if (!esc_record_retraction(record, history.items[i].revision))
			rc = grant_all(&link_state, history.items[i].imports, err);
	if (rc != 0 || !transaction->change.count)
		return rc;
	esc_provenance_write(transaction, record, address, &link_state.provenance);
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
	for (size_t i = 0; i < migration->warning_count; i++) {
		const struct esc_migration_warning *it = &migration->warnings[i];
		if (it->kind <= ESC_MIGRATION_WARNING_BROKEN &&
		    it->kind != ESC_MIGRATION_WARNING_LOSS && strcmp(it->name, name->text) == 0)
			return;
	}
	const struct esc_request request = { .service = migration->service,
					     .caller = migration->caller };
	if (ESC_RUN(&request, esc_check_op, &(struct esc_ref){ *name }, NULL) < 0)
		esc_migration_warn(migration, ESC_MIGRATION_WARNING_BROKEN, name,
				   "it has errors here, which `escfs open %s` shows", name->text);
}
