/* The `plugins` section of config.yaml. */
#pragma once

#include "core/lang/yaml_read.h"

struct esc_plugins {
	const char *folder; /* NULL if there is no configuration */
};

void esc_plugins_read(const struct esc_node *node, struct esc_plugins *ret,
		      struct esc_diagnostics *diagnostics);
