/* The signals that ask a daemon to end or to reload: SIGTERM, SIGINT and SIGHUP. */
#pragma once

/* Blocks them in this thread and those it starts, and ignores SIGPIPE. */
void esc_signals_block_termination(void);
/* Holds them, and returns a non-blocking signalfd that is readable once one has come; or -1. */
int esc_signals_catch_termination(void);
