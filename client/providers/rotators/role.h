/* Sets the password of a PostgreSQL role. This is all that needs libpq. Arguments are borrowed,
 * and each call has its own connection. */
#pragma once

#include "core/service/provider/provider.h"

/* libpq has no way to turn off some of its variables, so this removes them from the process. Call
 * it before any thread is started; without it, a role is refused while one of them is set. */
void esc_pg_unset_variables(void);

/* As the managing user of the inputs' `database`, within the call's deadline. */
int esc_role_set_password(const struct esc_invocation *call, struct esc_str role,
			  struct esc_str password, struct esc_err *err);
