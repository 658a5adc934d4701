/* A service is asked by name, but this host's policy belongs to one environment. */
#pragma once

#include "core/service/runtime/service.h"

/* -ENOENT, and news of it, if the name has passed to another environment or to none. */
int esc_upstream_confirm(struct esc_service *service, const struct esc_name *name,
			 const struct esc_id *id, struct esc_deadline deadline,
			 struct esc_err *err);
