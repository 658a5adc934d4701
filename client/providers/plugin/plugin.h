/* Providers that run another program: the plug-ins in the configuration's providers/ folder, and
 * 1Password's `op`. Any thread may call. Output lives in the call's arena. */
#pragma once

#include "client/providers/plugin/process.h"
#include "core/service/provider/provider.h"

/* The `find_other` of a table. */
const struct esc_provider *esc_plugin_find(const void *setup, struct esc_str name, bool rotator);

struct esc_tool {
	struct esc_process process;
	/* Classifies an exit status other than 0. A time-out or a signal is always an outage. */
	bool (*is_outage)(const struct esc_exit *exit);
	struct esc_str credential; /* kept out of messages, like the call's secrets */
};

/* Checks that the program is safe, runs it, and gives what it printed. If it fails, its standard
 * error is the reason. */
int esc_tool_run(const struct esc_invocation *call, const struct esc_tool *tool,
		 struct esc_str *ret_output, struct esc_err *err);
