/* What the commands that change a definition share: edits made of steps, and the user's editor.
 * Results live in the command's arena, and only the main thread calls. */
#pragma once

#include "client/cli/common/client.h"

/* Adds a step to the edit, if its path is valid. */
int esc_edit_add_step(struct esc_cli *cli, struct esc_edit_args *args, struct esc_edit_step step,
		      struct esc_err *err);
/* Runs the edit. Its names may be those of esc_reference_open_unresolved(). */
int esc_edit_run(const struct esc_client *client, struct esc_cli *cli, struct esc_edit_args *args,
		 struct esc_edit_result *result, struct esc_err *err);
void esc_edit_report_notices(const struct esc_edit_result *result);

struct esc_editor_command {
	const char **words; /* followed by room for a file's name and for NULL */
	size_t count;
};

/* Takes `given`, which may be NULL, or $VISUAL, $EDITOR or vi. No shell reads it. */
int esc_editor_choose(struct esc_arena *arena, const char *given, struct esc_editor_command *ret,
		      struct esc_err *err);

/* Blocks the signals that would end this process before it could say where the text is, and
 * returns a signalfd for them. They stay blocked. */
int esc_editor_block_signals(struct esc_err *err);
/* Runs the editor and waits for it; block the signals first. Fails unless the editor exits with 0.
 */
int esc_editor_run(const struct esc_editor_command *editor, const char *path, struct esc_err *err);
