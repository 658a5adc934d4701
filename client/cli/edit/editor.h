/* The user's text editor. */
#pragma once

#include "client/cli/common/cli.h"

struct esc_editor_command {
	const char **words; /* followed by room for a file's name and for NULL */
	size_t count;
};

/* Takes `given`, which may be NULL, or $VISUAL, $EDITOR or vi. No shell reads it. */
int esc_editor_choose(struct esc_arena *arena, const char *given, struct esc_editor_command *ret,
		      struct esc_err *err);

/* Blocks the signals that would end this process before it could say where the text is, and
 * returns a signalfd for them. They stay blocked. */
int esc_editor_hold_signals(struct esc_err *err);
/* Runs it to its end, with signals held. Fails unless it exits with 0. */
int esc_editor_run(const struct esc_editor_command *editor, const char *path, struct esc_err *err);
