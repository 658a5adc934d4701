#include "client/cli/account/connect.h"

int esc_connect(const struct esc_settings *settings, struct esc_arena *arena, struct esc_desk **ret,
		struct esc_err *err) {
	(void)settings;
	(void)arena;
	(void)ret;
	return esc_fail(err, -ENOTSUP, "services are not supported");
}
