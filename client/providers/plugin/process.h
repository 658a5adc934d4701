/* Runs another program to its end, from any thread. It gets a session of its own, `/` as its
 * working directory, default signal handling, and no descriptor but the standard three. */
#pragma once

#include "core/base/arena.h"
#include "core/base/clock.h"
#include "core/base/err.h"

#define ESC_PROCESS_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
/* What every such program's environment starts with. */
#define ESC_PROCESS_VARIABLES ("PATH=" ESC_PROCESS_PATH), "LANG=C.UTF-8"

struct esc_process {
	const char *const *arguments; /* the first is an absolute path; ends with NULL */
	const char *const *variables; /* its whole environment; ends with NULL */
	struct esc_str input;
	struct esc_deadline deadline;
};

struct esc_exit {
	int status;                    /* as from wait() */
	struct esc_str output, errors; /* terminated */
	bool errors_are_cut;
};

/* Returns 0 however the program exits, -ETIMEDOUT at the deadline, -EFBIG for more output than
 * ESC_REPLY_BYTES_MAX, or why it could not start. Whatever is left of its process group is killed.
 * The result is filled in as far as it got, even on failure. */
int esc_process_run(const struct esc_process *process, struct esc_arena *arena,
		    struct esc_exit *ret, struct esc_err *err);
