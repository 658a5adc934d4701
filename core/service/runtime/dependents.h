/* For each name, the names whose cached items depend on it. A zeroed table is empty. It copies
 * the names, and takes no lock. */
#pragma once

#include "core/base/map.h"

/* A set that owns its names. Iterating over it gives C strings. */
struct esc_name_set {
	struct esc_map map;
};

struct esc_dependents {
	struct esc_map by_name;
};

/* These return 0 or -ENOMEM. */
int esc_name_set_add(struct esc_name_set *set, struct esc_str name);
int esc_dependents_add(struct esc_dependents *table, struct esc_str name, struct esc_str dependent);
/* Moves a name's dependents from the table to the set. */
int esc_dependents_take(struct esc_dependents *table, struct esc_str name,
			struct esc_name_set *set);

void esc_name_set_done(struct esc_name_set *set);
void esc_dependents_done(struct esc_dependents *table);
