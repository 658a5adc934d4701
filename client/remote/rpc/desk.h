/* The desk of an `escfs serve`, reached through its own protocol. */
#pragma once

#include "client/remote/endpoint.h"
#include "core/service/desk.h"

/* The link and the names are borrowed. NULL if memory is short. */
struct esc_desk *esc_native_desk_new(const struct esc_link *link, const char *login,
				     const char *default_org);
