/* The `issuer` setting of config.yaml. */
#pragma once

#include "core/lang/yaml/yaml_read.h"

void esc_issuer_read(const struct esc_node *node, const char **ret,
		     struct esc_diagnostics *diagnostics);
