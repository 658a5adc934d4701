/* The operations that read and verify the audit log, as far as the caller may. */
#pragma once

#include "core/service/txn/op.h"

struct esc_read_audit_args {
	struct esc_name name;
	int64_t since;
	struct esc_str cursor; /* empty, or the `next` of the page before */
};

struct esc_audit_page {
	struct esc_event *events; /* without their subjects, which may be others' environments */
	size_t count;
	struct esc_str next; /* opaque; empty on the last page */
};

/* Gives, oldest first, a page of the events about a name and all below it that the caller is admin
 * of, with reads through importers. The store's owner is shown those of deleted environments too.
 */
ESC_DECLARE_OP(esc_read_audit_op, struct esc_read_audit_args, struct esc_audit_page);
/* Counts the entries, or says with -EBADMSG where the log was tampered with. For the store's owner.
 */
ESC_DECLARE_OP(esc_verify_audit_op, struct esc_none, uint64_t);

/* Reads page after page, and visits each event. With no connection, it reads in this process. */
int esc_audit_visit(struct esc_conn *conn, struct esc_request request,
		    struct esc_read_audit_args args, esc_event_visitor *visit, void *context);
