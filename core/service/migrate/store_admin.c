#include "core/service/migrate/store_admin.h"

#include "core/service/audit/audit.h"
#include "core/service/txn/authz.h"

int esc_store_admin_record(struct esc_service *service, const struct esc_caller *caller,
			   const char *kind, const char *file, struct esc_err *err) {
	int rc = esc_service_sync(service, ESC_BLOCKING, err);
	if (rc != 0)
		return rc;
	rc = esc_authz_store(service, caller, err);
	struct esc_event event = esc_event_of(caller, kind, ESC_STR(""), rc);
	event.detail = esc_str_of(file);
	int recorded = esc_audit_outcome(service, caller, &event, rc, err);
	bool is_unwritable = recorded == -ENOSPC || recorded == -EROFS || recorded == -EIO;
	return rc == 0 && is_unwritable && strcmp(kind, "backup") == 0 ? 1 : recorded;
}
