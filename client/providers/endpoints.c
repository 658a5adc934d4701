#include "client/providers/endpoints.h"

void esc_endpoints_read(const struct esc_node *node, struct esc_endpoints *ret,
			struct esc_diagnostics *diagnostics) {
	(void)ret;
	esc_error(diagnostics, &node->place, "this setting is not supported");
}
