#pragma once

/* Blocks SIGTERM, SIGINT and SIGHUP in this thread and those that it starts, and ignores
 * SIGPIPE. */
void esc_signals_block_termination(void);
/* Blocks the same signals, and returns a non-blocking signalfd for them, or -1. */
int esc_signals_catch_termination(void);
