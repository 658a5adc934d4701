/* A program that does a provider's work. */
#pragma once

#include "client/providers/plugin/process.h"
#include "core/service/provider.h"

/* Checks that the program is safe, runs it, and gives what it printed. If it fails, its standard
 * error is the reason, without the call's secrets. That is ESC_OUTAGE for a time-out, a signal, and
 * any status but EX_NOPERM. */
int esc_tool_run(const struct esc_invocation *call, const struct esc_process *process,
		 struct esc_str *ret_output, struct esc_err *err);
