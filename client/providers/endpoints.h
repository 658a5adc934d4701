/* The `endpoints` section of config.yaml. */
#pragma once

#include "core/lang/yaml_read.h"

struct esc_endpoints {
	size_t count;
};

void esc_endpoints_read(const struct esc_node *node, struct esc_endpoints *ret,
			struct esc_diagnostics *diagnostics);
