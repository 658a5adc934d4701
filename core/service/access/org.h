#pragma once

#include "core/service/runtime/service.h"

/* The orgs whose projects the caller could list, in order. */
int esc_org_list(struct esc_service *service, const struct esc_caller *caller,
		 struct esc_arena *arena, struct esc_names *ret, struct esc_err *err);
