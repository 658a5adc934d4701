#include "client/providers/plugin/plugin.h"

const struct esc_provider *esc_plugin_find(const void *setup, struct esc_str name, bool rotator) {
	(void)setup, (void)name, (void)rotator;
	return NULL;
}
