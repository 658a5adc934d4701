/* Finding a host for a client library, which is then given only addresses that may be reached. */
#pragma once

#include "client/http/address.h"
#include "core/service/provider.h"

/* Its addresses as text, less those that address.h refuses. It fails if none is left. */
int esc_host_resolve(const char *host, struct esc_ranges denied, struct esc_deadline deadline,
		     struct esc_arena *arena, struct esc_names *ret, struct esc_err *err);
/* The same for a host in a call's inputs, which may be kept from loopback too. */
int esc_host_resolve_input(const struct esc_invocation *call, const char *host,
			   struct esc_names *ret, struct esc_err *err);
