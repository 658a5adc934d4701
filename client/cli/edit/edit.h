/* What the commands that edit by steps share. */
#pragma once

#include "client/cli/common/client.h"

/* Adds a step to the edit, if its path is valid. */
int esc_edit_add_step(struct esc_cli *cli, struct esc_edit_args *args, struct esc_edit_step step,
		      struct esc_err *err);
/* Runs the edit. Its names may be those of esc_reference_open_unresolved(). */
int esc_edit_run(const struct esc_client *client, struct esc_cli *cli, struct esc_edit_args *args,
		 struct esc_edit_result *result, struct esc_err *err);
void esc_edit_report_notices(const struct esc_edit_result *result);
