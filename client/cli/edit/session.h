/* A definition's way through an editor and back. */
#pragma once

#include "client/cli/common/client.h"
#include "client/cli/edit/editor.h"

/* Returns 1 if it saved a revision, and 0 if the text was not changed. On failure, a text that was
 * changed is kept, and the message says where. */
int esc_edit_session(const struct esc_client *client, struct esc_cli *cli,
		     const struct esc_name *name, const struct esc_editor_command *editor,
		     bool show_secrets, struct esc_err *err);
