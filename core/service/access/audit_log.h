/* Reading and verifying the audit log, as far as the caller may. Threads may share the service. */
#pragma once

#include "core/service/runtime/service.h"

/* Visits, oldest first, the events about a name and all below it that the caller is admin of, with
 * reads through importers. The owner of the store is shown those of deleted environments too. */
int esc_audit_read(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, int64_t since, esc_event_visitor *visit,
		   void *context, struct esc_err *err);
/* Counts the entries, or says with -EBADMSG where the log was tampered with. For the store's owner.
 */
int esc_audit_verify(struct esc_service *service, const struct esc_caller *caller,
		     uint64_t *ret_count, struct esc_err *err);
