/* Errors, warnings and log lines on standard error. Any thread may call. Labels are coloured on a
 * terminal, unless NO_COLOR is set or TERM is dumb. */
#pragma once

#include "core/base/buf.h"
#include "core/base/err.h"

void esc_report_error(const char *message);
ESC_PRINTF(1, 2) void esc_report_warning(const char *format, ...);
/* A line of the log of a mount or a server in the foreground. */
void esc_report_log(const char *message);
/* Prints the diagnostics, and empties the buffer. */
void esc_report_diagnostics(struct esc_buf *diagnostics);
