/* escfs env rm. */
#include <stdio.h>
#include <stdlib.h>

#include "client/cli/edit/commands.h"
#include "client/cli/io.h"
#include "client/cli/reference.h"
#include "core/service/env.h"
#include "core/service/open.h"

static const struct esc_flag_spec yes_flag = { "yes", 'y', NULL, "do not ask for confirmation" };

static bool is_confirmed_already(const struct esc_cli *cli) {
	const char *skip = getenv("PULUMI_SKIP_CONFIRMATIONS");
	return esc_cli_switch(cli, &yes_flag) ||
	       (skip && (strcmp(skip, "1") == 0 || esc_str_is_nocase(esc_str_of(skip), "true")));
}

static int confirm(struct esc_cli *cli, const struct esc_name *name, struct esc_err *err) {
	int rc = esc_print(
		esc_arena_printf(
			&cli->arena,
			"This will permanently remove the \"%s\" environment!\n"
			"Please confirm that this is what you'd like to do by typing `%s`: ",
			name->text, name->text),
		err);
	if (rc < 0)
		return rc;
	char line[sizeof(name->text) + sizeof("\r\n")];
	if (!fgets(line, sizeof(line), stdin))
		return esc_fail(
			err, -ECANCELED,
			"confirmation declined; pass --yes to remove it without being asked");
	line[strcspn(line, "\r\n")] = '\0';
	return strcmp(line, name->text) == 0 ? 0
					     : esc_fail(err, -ECANCELED, "confirmation declined");
}

static int remove_env(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	int rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err);
	/* For a name that does not exist, the deletion gives the error. */
	if (rc == 0 && !is_confirmed_already(cli))
		rc = esc_name_exists(client.service, &client.caller, &name, err);
	if (rc > 0)
		rc = confirm(cli, &name, err);
	if (rc == 0)
		rc = esc_env_delete(client.service, &client.caller, &name, err);
	return rc < 0 ? rc
		      : esc_print(esc_arena_printf(&cli->arena,
						   "Environment \"%s\" has been removed!\n",
						   name.text),
				  err);
}

const struct esc_command esc_command_env_rm = {
	"env rm", NULL, "REF",      "Delete an environment, with its revisions and tags",
	1,        1,    remove_env, { &yes_flag, &esc_flag_env },
};
