/* Reading a section of config.yaml. */
#pragma once

#include "core/lang/yaml/yaml_read.h"

/* Finds the node of each name, or NULL. Reports a section that is no mapping, and any key that is
 * unknown or repeated. */
void esc_section_read(const struct esc_node *section, const char *const *names, size_t count,
		      const struct esc_node **ret_nodes, struct esc_diagnostics *diagnostics);
/* A terminated copy of a string that is not empty. Anything else but NULL is reported. */
const char *esc_section_text(const struct esc_node *node, struct esc_diagnostics *diagnostics);
/* The same for a path. A relative one starts from `folder`, unless that is NULL. */
const char *esc_section_path(const struct esc_node *node, const char *folder,
			     struct esc_diagnostics *diagnostics);
/* A duration above zero. Anything else but NULL is reported. */
void esc_section_duration(const struct esc_node *node, int64_t *ret,
			  struct esc_diagnostics *diagnostics);

/* Environments, as ORG/PROJECT/ENV with `*` for any text within a part. */
struct esc_patterns {
	const char **items;
	size_t count;
};

/* A list of them. Anything else but NULL is reported. */
struct esc_patterns esc_section_patterns(const struct esc_node *node,
					 struct esc_diagnostics *diagnostics);
bool esc_patterns_match(struct esc_patterns patterns, const char *name);

/* A variable of this process, which stands in for a setting. NULL if it is unset or empty. */
const char *esc_variable(const char *name);
bool esc_variable_is_true(const char *name);
