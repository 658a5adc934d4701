#include "client/remote/backend/superseded.h"

#include "client/remote/backend/remote.h"
#include "core/service/conn.h"
#include "core/service/txn/authz.h"

int esc_check_superseded(const struct esc_revision *revision, struct esc_err *err) {
	struct esc_service *service = revision->service;
	const struct esc_name *name = &revision->record->name;
	ESC_ARENA(arena);
	struct esc_record now;
	if (esc_revision_takes_rwx(revision->record, revision->number) ||
	    ESC_ASK(esc_remote_of(service)->conn, outline, name, (struct esc_deadline){ 0 }, &arena,
		    &now, &(struct esc_err){ 0 }) != 0 ||
	    !now.exists || !esc_revision_takes_rwx(&now, revision->number))
		return 0;
	esc_remote_invalidate(service, name);
	esc_err_clear(err);
	return esc_fail(err, -ESTALE, "%s changed while it was being read", name->text);
}

void esc_invalidate_if_superseded(struct esc_service *service, const struct esc_ref *ref) {
	ESC_HELD(held);
	struct esc_err ignored = { 0 };
	if (esc_catalog_record(service, &ref->name, ESC_BLOCKING, &held, &ignored) == 0)
		(void)esc_check_superseded(&(struct esc_revision){ .service = service,
								   .record = held->content,
								   .number = ref->version.number },
					   &ignored);
}
