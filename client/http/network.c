#include "client/http/network.h"

void esc_network_read(const struct esc_node *node, struct esc_network *ret,
		      struct esc_diagnostics *diagnostics) {
	(void)ret;
	esc_error(diagnostics, &node->place, "this setting is not supported");
}
