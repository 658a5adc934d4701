#include "client/providers/plugin/rules.h"

void esc_plugins_read(const struct esc_node *node, struct esc_plugins *ret,
		      struct esc_diagnostics *diagnostics) {
	(void)ret;
	esc_error(diagnostics, &node->place, "this setting is not supported");
}
