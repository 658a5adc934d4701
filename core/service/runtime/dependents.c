#include "core/service/runtime/dependents.h"

#include <errno.h>
#include <stdlib.h>

struct row {
	struct esc_name_set dependents;
	char name[];
};

int esc_name_set_add(struct esc_name_set *set, struct esc_str name) {
	if (esc_map_get(&set->map, name))
		return 0;
	char *copy = strndup(name.ptr, name.len);
	if (copy && esc_map_put(&set->map, esc_str_of(copy), copy) == 0)
		return 0;
	free(copy);
	return -ENOMEM;
}

void esc_name_set_done(struct esc_name_set *set) {
	size_t cursor = 0;
	for (char *name; (name = esc_map_next(&set->map, &cursor));)
		free(name);
	esc_map_done(&set->map);
}

static void free_row(struct row *row) {
	esc_name_set_done(&row->dependents);
	free(row);
}

int esc_dependents_add(struct esc_dependents *table, struct esc_str name,
		       struct esc_str dependent) {
	struct row *row = esc_map_get(&table->by_name, name);
	if (!row) {
		row = calloc(1, sizeof(*row) + name.len);
		if (!row ||
		    esc_map_put(&table->by_name,
				(struct esc_str){ memcpy(row->name, name.ptr, name.len), name.len },
				row) < 0) {
			free(row);
			return -ENOMEM;
		}
	}
	return esc_name_set_add(&row->dependents, dependent);
}

int esc_dependents_take(struct esc_dependents *table, struct esc_str name,
			struct esc_name_set *set) {
	struct row *row = esc_map_get(&table->by_name, name);
	if (!row)
		return 0;
	size_t cursor = 0;
	for (const char *dependent; (dependent = esc_map_next(&row->dependents.map, &cursor));)
		if (esc_name_set_add(set, esc_str_of(dependent)) < 0)
			return -ENOMEM;
	esc_map_remove(&table->by_name, name);
	free_row(row);
	return 0;
}

void esc_dependents_done(struct esc_dependents *table) {
	size_t cursor = 0;
	for (struct row *row; (row = esc_map_next(&table->by_name, &cursor));)
		free_row(row);
	esc_map_done(&table->by_name);
}
