/* Helpers that read a section of config.yaml, and environment variables. A mistake is reported
 * to the diagnostics, and copies live in their arena. A NULL node is a setting that is absent. */
#pragma once

#include "core/lang/yaml/yaml_read.h"

/* Finds the node of each name, or NULL. Reports a section that is no mapping, and any key that is
 * unknown or repeated. */
void esc_section_read(const struct esc_node *section, const char *const *names, size_t count,
		      const struct esc_node **ret_nodes, struct esc_diagnostics *diagnostics);
/* A terminated copy of a string, which must not be empty. NULL if absent or wrong. */
const char *esc_section_text(const struct esc_node *node, struct esc_diagnostics *diagnostics);
/* The same for a path. A relative one starts from `folder`, unless that is NULL. */
const char *esc_section_path(const struct esc_node *node, const char *folder,
			     struct esc_diagnostics *diagnostics);
/* Reads a duration above zero. */
void esc_section_duration(const struct esc_node *node, int64_t *ret,
			  struct esc_diagnostics *diagnostics);

/* Environments, as ORG/PROJECT/ENV with `*` for any text within a part. */
struct esc_patterns {
	const char **items;
	size_t count;
};

/* Reads a list of patterns. */
struct esc_patterns esc_section_patterns(const struct esc_node *node,
					 struct esc_diagnostics *diagnostics);
bool esc_patterns_match(struct esc_patterns patterns, const char *name);

/* An environment variable, or NULL if it is unset or empty. The name may be NULL. */
const char *esc_variable(const char *name);
bool esc_variable_is_true(const char *name);
