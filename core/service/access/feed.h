/* The news, as much of it as one caller may know, for a mount on another host. */
#pragma once

#include "core/service/runtime/service.h"

/* Never waits. Names the environments that changed, if the caller could list them, all that import
 * them, if it could read those too, and "NAME/" where grants did. Where names would not do, it says
 * `everything`. So it does for a position that this very service did not give, such as 0. */
int esc_feed_read(struct esc_service *service, const struct esc_caller *caller, uint64_t since,
		  struct esc_arena *arena, struct esc_changes *ret, struct esc_err *err);
