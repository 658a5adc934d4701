/* role.h, in a build without libpq. */
#include "client/providers/rotators/role.h"

void esc_pg_unset_variables(void) {
}

int esc_role_set_password(const struct esc_invocation *call, struct esc_str role,
			  struct esc_str password, struct esc_err *err) {
	(void)call, (void)role, (void)password;
	return esc_fail(err, -ENOTSUP,
			"this escfs was built without libpq; build it with -Dpostgres=enabled");
}
