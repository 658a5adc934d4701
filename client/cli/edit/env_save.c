/* escfs env init and env edit. */
#include "client/cli/edit/commands.h"
#include "client/cli/io.h"
#include "client/cli/reference.h"
#include "core/service/env.h"

static const struct esc_flag_spec file_flag = { "file", 'f', "FILE",
						"the definition; - reads standard input" };

static int read_file(struct esc_cli *cli, const char *path, struct esc_definition *ret,
		     struct esc_err *err) {
	*ret = (struct esc_definition){ .label = esc_file_label(path),
					.diagnostics = &cli->diagnostics };
	return esc_read_definition(path, &cli->arena, &ret->text, err);
}

static int init(struct esc_cli *cli, struct esc_err *err) {
	const char *path = esc_cli_value(cli, &file_flag, NULL);
	struct esc_definition definition;
	ESC_CLIENT(client);
	struct esc_name name;
	int rc = path ? read_file(cli, path, &definition, err) : 0;
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, ESC_TO_CREATE, &name, err);
	if (rc == 0)
		rc = esc_env_create(client.service, &client.caller, &name,
				    path ? &definition : NULL, err);
	return rc < 0 ? rc
		      : esc_print(esc_arena_printf(&cli->arena, "Environment created: %s\n",
						   name.text),
				  err);
}

static int edit(struct esc_cli *cli, struct esc_err *err) {
	const char *path = esc_cli_value(cli, &file_flag, NULL);
	if (!path)
		return esc_fail(err, ESC_USAGE,
				"give the new definition with -f FILE, or -f - for standard input");
	struct esc_definition definition;
	ESC_CLIENT(client);
	struct esc_name name;
	int rc = read_file(cli, path, &definition, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err);
	if (rc == 0)
		rc = esc_env_save(client.service, &client.caller, &name, &definition, err);
	return rc < 0 ? rc : esc_print(ESC_STR("Environment updated.\n"), err);
}

const struct esc_command esc_command_env_init = {
	"env init", "env new", "REF", "Create an environment",
	1,          1,         init,  { &file_flag, &esc_flag_env },
};

const struct esc_command esc_command_env_edit = {
	"env edit", NULL, "REF -f FILE", "Save a new revision",
	1,          1,    edit,          { &file_flag, &esc_flag_env },
};
