#include "client/remote/backend/remote.h"

void esc_remote_invalidate(struct esc_service *service, const struct esc_name *name) {
	const struct esc_name org = esc_name_ancestor(name, ESC_ORG),
			      project = esc_name_ancestor(name, ESC_PROJECT);
	struct esc_str names[] = { esc_str_of(name->text), esc_str_of(project.text),
				   esc_str_of(org.text) };
	const struct esc_changes change = { .names = { names, ESC_COUNT(names) } };
	esc_catalog_cache_invalidate(&esc_remote_of(service)->catalog, &change);
	esc_change_queue_post(&esc_remote_of(service)->queue, &change);
}

int esc_remote_definition(const struct esc_revision *revision, bool decrypt,
			  struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	const struct esc_record *record = revision->record;
	struct esc_stored stored;
	const struct esc_definition_args args = { .ref = { record->name, { revision->number } },
						  .decrypt = decrypt };
	int rc = ESC_CALL(esc_remote_of(revision->service)->conn, esc_definition_op, &args, &stored,
			  .arena = arena, .err = err);
	if (rc != 0)
		return rc;
	if (!esc_id_eq(&stored.env.id, &record->id)) { /* and so not under the record's policy */
		esc_remote_invalidate(revision->service, &record->name);
		return -ENOENT;
	}
	*ret = stored.text;
	return 0;
}

int esc_remote_confirm(struct esc_service *service, const struct esc_name *name,
		       const struct esc_id *id, struct esc_deadline deadline, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_record now;
	int rc = ESC_CALL(esc_remote_of(service)->conn, esc_outline_op, name, &now, .arena = &arena,
			  .deadline = deadline, .err = err);
	if (rc != 0 || (now.exists && esc_id_eq(&now.id, id)))
		return rc;
	esc_remote_invalidate(service, name);
	return esc_fail(err, -ENOENT, "%s has been deleted or replaced", name->text);
}

int esc_remote_check_superseded(const struct esc_revision *revision, struct esc_err *err) {
	struct esc_service *service = revision->service;
	const struct esc_name *name = &revision->record->name;
	ESC_ARENA(arena);
	struct esc_record now;
	if (esc_revision_takes_rwx(revision->record, revision->number) ||
	    ESC_CALL(esc_remote_of(service)->conn, esc_outline_op, name, &now, .arena = &arena) !=
		    0 ||
	    !now.exists || !esc_revision_takes_rwx(&now, revision->number))
		return 0;
	esc_remote_invalidate(service, name);
	esc_err_clear(err);
	return esc_fail(err, -ESTALE, "%s changed while it was being read", name->text);
}
