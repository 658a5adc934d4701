/* What a command says on standard error, in colour where that is wanted. */
#pragma once

#include "client/cli/common/cli.h"

void esc_report_error(const char *message);
ESC_PRINTF(1, 2) void esc_report_warning(const char *format, ...);
/* A line of the log of a mount or a server in the foreground. */
void esc_report_log(const char *message);
/* Prints them, and empties the buffer. */
void esc_report_diagnostics(struct esc_buf *diagnostics);
