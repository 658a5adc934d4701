/* One revision as `env get` and `env diff` read it: no provider runs. */
#pragma once

#include "client/cli/common/client.h"
#include "core/lang/value/value.h"

struct esc_wanted {
	bool definition, values;
	bool decrypted; /* the definition's secrets; those of the values are always in clear */
};

struct esc_shown {
	struct esc_ref ref; /* reading the definition turns its version into a number */
	struct esc_str definition;
	const struct esc_value *values;
};

/* Fills in the wanted parts, both from the same revision. */
int esc_shown_read(const struct esc_client *client, struct esc_cli *cli, struct esc_wanted wanted,
		   struct esc_shown *shown, struct esc_err *err);
/* A definition with its secrets in clear or, if the caller may not have that, nothing. */
struct esc_str esc_decrypted_if_allowed(const struct esc_client *client, const struct esc_ref *ref,
					struct esc_arena *arena);
