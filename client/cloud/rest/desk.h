/* The desk of any ESC service, reached through the standard API. */
#pragma once

#include "client/cloud/link/link.h"
#include "core/service/desk.h"

/* The link and the names are borrowed. NULL if memory is short. */
struct esc_desk *esc_rest_desk_new(const struct esc_link *link, const char *login,
				   const char *default_org);
