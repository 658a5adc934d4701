/* Connects to the ESC service that the settings name. The caller closes the connection, and threads
 * may share it. */
#pragma once

#include "client/config/settings.h"
#include "core/service/ops.h"

/* Finds the token, and asks the service who that is and whether it is an escfs. The settings and
 * the arena must outlive the connection. */
int esc_connect(const struct esc_settings *settings, struct esc_arena *arena, struct esc_conn **ret,
		struct esc_err *err);
