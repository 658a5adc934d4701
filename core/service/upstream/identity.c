#include "core/service/upstream/identity.h"

#include "core/service/conn.h"

int esc_upstream_confirm(struct esc_service *service, const struct esc_name *name,
			 const struct esc_id *id, struct esc_deadline deadline,
			 struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_record now;
	int rc = ESC_ASK(service->upstream, outline, name, deadline, &arena, &now, err);
	if (rc != 0 || (now.exists && esc_id_eq(&now.id, id)))
		return rc;
	service->source->ops->invalidate(service->source, name);
	return esc_fail(err, -ENOENT, "%s has been deleted or replaced", name->text);
}
