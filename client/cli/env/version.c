/* escfs env version tag, tag rm, retract and rollback. */

#include "client/cli/commands.h"
#include "client/cli/common/io.h"
#include "client/cli/common/reference.h"
#include "client/cli/print/mark.h"

static const struct esc_flag_spec before_flag = { .name = "before",
						  .value = "@VERSION",
						  .help = "retract all revisions before this one" };
static const struct esc_flag_spec replace_flag = {
	.name = "replace-with",
	.value = "@VERSION",
	.help = "where their tags go; needed if they have any"
};
static const struct esc_flag_spec reason_flag = { .name = "reason",
						  .value = "TEXT",
						  .help = "why, for the history" };

static struct esc_str without_at(const char *text) {
	return esc_str_of(text + (text[0] == '@'));
}

static int tag(struct esc_cli *cli, struct esc_err *err) {
	struct esc_version target;
	ESC_CLIENT(client);
	struct esc_ref ref;
	if (cli->operand_count > 1 && !without_at(cli->operands[1]).len) /* an unset variable */
		return esc_fail(err, ESC_USAGE,
				"the version is empty; give one, such as @3 or @latest");
	int rc = esc_version_parse(without_at(cli->operand_count > 1 ? cli->operands[1] : ""),
				   &target, err);
	if (rc == 0)
		rc = esc_reference_open(&client, cli, ESC_TO_USE, &ref, err);
	return rc < 0 ? rc : ESC_ASK(client.conn, tag, &ref, &target, err);
}

static int untag(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_ref ref;
	int rc = esc_reference_open(&client, cli, ESC_TO_USE, &ref, err);
	return rc < 0 ? rc : ESC_ASK(client.conn, untag, &ref, err);
}

/* Returns 1 if the flag was given. Empty is not `latest` here: an unset shell variable must not
 * retract a whole history. */
static int read_version_flag(const struct esc_cli *cli, const struct esc_flag_spec *flag,
			     struct esc_version *ret, struct esc_err *err) {
	const char *text = esc_cli_value(cli, flag, NULL);
	if (!text)
		return 0;
	if (!without_at(text).len || esc_version_parse(without_at(text), ret, err) < 0)
		return esc_fail(err, ESC_USAGE, "the flag --%s needs a version, such as @3",
				flag->name);
	return 1;
}

/* Pulumi Cloud would move the tags by itself, so they are checked here too. */
static int check_and_retract(struct esc_cli *cli, const struct esc_client *client,
			     const struct esc_retracting *it, struct esc_err *err) {
	struct esc_record record;
	int rc =
		ESC_ASK(client->conn, describe, &it->ref.name, ESC_READ, &cli->arena, &record, err);
	if (rc == 0 && !it->replacement)
		rc = esc_record_require(&record, ESC_PART_REVISIONS, err);
	if (rc == 0)
		rc = esc_retraction_check_tags(&record, it, err);
	return rc != 0 ? rc : ESC_ASK(client->conn, retract, it, err);
}

static int retract(struct esc_cli *cli, struct esc_err *err) {
	struct esc_retracting it = { .reason = esc_cli_value(cli, &reason_flag, NULL) };
	struct esc_version replacement;
	int replace = read_version_flag(cli, &replace_flag, &replacement, err);
	int before =
		replace < 0 ? replace : read_version_flag(cli, &before_flag, &it.ref.version, err);
	if (before < 0)
		return before;
	if (before && strpbrk(cli->operands[0], "@:"))
		return esc_fail(err, ESC_USAGE, "give either REF@VERSION or REF --before @VERSION");
	it.all_before = before;
	it.replacement = replace ? &replacement : NULL;

	ESC_CLIENT(client);
	int rc = before ? esc_reference_open_name(&client, cli, ESC_TO_USE, &it.ref.name, err)
			: esc_reference_open_version(&client, cli, &it.ref, err);
	return rc < 0 ? rc : check_and_retract(cli, &client, &it, err);
}

static int roll_back(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_ref ref;
	int rc = esc_reference_open_version(&client, cli, &ref, err);
	if (rc < 0)
		return rc;
	rc = ESC_ASK(client.conn, rollback, &ref, esc_cli_switch(cli, &esc_flag_replace_state),
		     &cli->diagnostics, err);
	return rc < 0 ? esc_fail(err, rc, "could not roll back")
		      : esc_print(ESC_STR("Environment updated.\n"), err);
}

const struct esc_command esc_command_env_version_tag = {
	.words = "env version tag",
	.operands = "REF@TAG [@VERSION]",
	.summary = "Point a tag at a revision, by default the latest",
	.operands_min = 1,
	.operands_max = 2,
	.run = tag,
	.flags = { &esc_flag_utc, &esc_flag_env },
};

const struct esc_command esc_command_env_version_tag_rm = {
	.words = "env version tag rm",
	.operands = "REF@TAG",
	.summary = "Remove the tag of a revision",
	.operands_min = 1,
	.operands_max = 1,
	.run = untag,
	.flags = { &esc_flag_env },
};

const struct esc_command esc_command_env_version_retract = {
	.words = "env version retract",
	.operands = "REF@VERSION",
	.summary = "Make a revision unreadable, for good",
	.operands_min = 1,
	.operands_max = 1,
	.run = retract,
	.flags = { &before_flag, &replace_flag, &reason_flag, &esc_flag_env },
};

const struct esc_command esc_command_env_version_rollback = {
	.words = "env version rollback",
	.operands = "REF@VERSION",
	.summary = "Save an earlier definition as a new revision",
	.operands_min = 1,
	.operands_max = 1,
	.run = roll_back,
	.flags = { &esc_flag_replace_state, &esc_flag_env },
};
