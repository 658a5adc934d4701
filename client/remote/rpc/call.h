/* One operation of escfs's own protocol, from the client's side. */
#pragma once

#include "client/remote/endpoint.h"
#include "core/api/rpc/protocol.h"

struct esc_native_conn {
	struct esc_conn conn;
	const struct esc_endpoint *endpoint;
};

/* Sends the parcel's arguments, fills in its results, and returns the outcome. The arena may be
 * NULL if no result is to be kept. The deadline is the wish's, unless that is zeroed. */
int esc_native_call(struct esc_conn *conn, enum esc_op operation, struct esc_parcel *parcel,
		    struct esc_arena *arena, struct esc_err *err);
