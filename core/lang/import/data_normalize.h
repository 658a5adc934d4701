/* Turns the nodes read from a .env or YAML file into plain data. */
#pragma once

#include "core/lang/yaml/node.h"

/* Expands aliases and `<<` merges, makes strings of keys, and drops repeated keys and the style of
 * the source. After an error the result is incomplete. */
const struct esc_node *esc_data_normalize(const struct esc_node *root,
					  struct esc_diagnostics *diagnostics);
