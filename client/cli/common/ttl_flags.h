/* How long a command that stays may reuse what it knows. */
#pragma once

#include "client/config/client.h"

/* Sets the client's `leases` and `offline` from flags that are named, and read, as a mount's
 * options are. The flags end with NULL. */
int esc_ttl_flags_read(const struct esc_cli *cli, const struct esc_flag_spec *const *flags,
		       struct esc_client *client, struct esc_err *err);
