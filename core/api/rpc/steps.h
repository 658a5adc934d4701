/* The server's side of the operations that are not simply a desk's. Each fills in its parcel. */
#pragma once

#include "core/api/exchange.h"
#include "core/api/rpc/protocol.h"

struct esc_visit {
	struct esc_exchange *exchange;
	struct esc_conn *conn; /* the caller's */
	struct esc_parcel *parcel;
};

typedef int esc_native_step(const struct esc_visit *visit, struct esc_err *err);

esc_native_step esc_native_describe, esc_native_outline, esc_native_wait_changes;
esc_native_step esc_native_begin_edit, esc_native_begin_access, esc_native_change_access;
esc_native_step esc_native_read_audit, esc_native_publish_oidc;
