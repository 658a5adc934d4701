/* Reading on a caller's own behalf, as the command line does. */
#pragma once

#include "core/service/service.h"

/* Evaluates afresh and records the open. The value lives in the arena. */
int esc_env_open(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_ref *ref, struct esc_arena *arena, const struct esc_value **ret,
		 struct esc_buf *diagnostics, struct esc_err *err);
/* The full names of the environments that the caller could find with `ls`, in order. */
int esc_env_list(struct esc_service *service, const struct esc_caller *caller,
		 struct esc_arena *arena, struct esc_name **ret, size_t *ret_count,
		 struct esc_err *err);
/* Returns 1 if the name exists and the caller can reach it, and 0 if not. */
int esc_name_exists(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_err *err);
