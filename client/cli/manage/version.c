/* escfs env version tag. */
#include "core/service/version.h"

#include "client/cli/manage/commands.h"
#include "client/cli/reference.h"

static int tag(struct esc_cli *cli, struct esc_err *err) {
	const char *text = cli->operand_count > 1 ? cli->operands[1] : "";
	struct esc_version target;
	ESC_CLIENT(client);
	struct esc_ref ref;
	int rc = esc_version_parse(esc_str_of(text + (text[0] == '@')), &target, err);
	if (rc == 0)
		rc = esc_reference_open(&client, cli, ESC_TO_USE, &ref, err);
	return rc < 0 ? rc : esc_env_tag(client.service, &client.caller, &ref, &target, err);
}

const struct esc_command esc_command_env_version_tag = {
	"env version tag",
	NULL,
	"REF@TAG [@VERSION]",
	"Point a tag at a revision, by default the latest",
	1,
	2,
	tag,
	{ &esc_flag_env },
};
