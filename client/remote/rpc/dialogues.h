/* The desk's operations that call back. A callback cannot travel, so each takes several calls. */
#pragma once

#include "core/service/conn.h"

int esc_native_edit(struct esc_conn *conn, const struct esc_name *name, esc_editor *editor,
		    void *context, struct esc_buf *diagnostics, struct esc_err *err);
int esc_native_revise_access(struct esc_conn *conn, const struct esc_name *name,
			     esc_access_editor *editor, void *context, struct esc_err *err);
int esc_native_visit_audit(struct esc_conn *conn, const struct esc_name *name, int64_t since,
			   esc_event_visitor *visit, void *context, struct esc_err *err);
int esc_native_publish(struct esc_conn *conn, esc_oidc_publisher *publisher, void *context,
		       struct esc_err *err);
