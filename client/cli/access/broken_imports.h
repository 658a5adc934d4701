/* Tells which importers a change of access has cut off. */
#pragma once

#include "client/cli/common/client.h"

/* The grants in force on the environments at or below a name. */
struct esc_broken_imports {
	struct esc_watched *items;
	size_t count;
	size_t unseen; /* environments whose grants the caller may not list */
};

/* Call this before the change, and the other after it. */
int esc_broken_imports_watch(const struct esc_client *client, const struct esc_name *name,
			     struct esc_arena *arena, struct esc_broken_imports *ret,
			     struct esc_err *err);
void esc_broken_imports_warn(const struct esc_client *client,
			     const struct esc_broken_imports *imports);
