#include "client/remote/backend/identity.h"

#include "client/remote/backend/remote.h"
#include "core/service/conn.h"

int esc_upstream_confirm(struct esc_service *service, const struct esc_name *name,
			 const struct esc_id *id, struct esc_deadline deadline,
			 struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_record now;
	int rc = ESC_ASK(esc_remote_of(service)->conn, outline, name, deadline, &arena, &now, err);
	if (rc != 0 || (now.exists && esc_id_eq(&now.id, id)))
		return rc;
	esc_remote_invalidate(service, name);
	return esc_fail(err, -ENOENT, "%s has been deleted or replaced", name->text);
}
