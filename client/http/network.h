/* The `network` section of config.yaml. */
#pragma once

#include "core/lang/yaml_read.h"

struct esc_network {
	const char *config_folder; /* what relative paths start from; may be NULL */
};

void esc_network_read(const struct esc_node *node, struct esc_network *ret,
		      struct esc_diagnostics *diagnostics);
