/* The desk of any ESC service, reached through the standard API. */
#pragma once

#include "client/remote/endpoint.h"
#include "core/service/desk.h"

/* The link and the names are borrowed. NULL if memory is short. */
struct esc_desk *esc_rest_desk_new(const struct esc_link *link, const char *login,
				   const char *default_org);
/* Shortens the default session to what is needed to use its values for this long. It does nothing
 * to a desk of another kind, or to NULL. */
void esc_rest_desk_fit_sessions(struct esc_desk *desk, int64_t use);
