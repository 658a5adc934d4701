#include "client/cli/provider/issuer.h"

void esc_issuer_read(const struct esc_node *node, const char **ret,
		     struct esc_diagnostics *diagnostics) {
	(void)ret;
	esc_error(diagnostics, &node->place, "this setting is not supported");
}
