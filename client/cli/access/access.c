/* escfs env access. */
#include "client/cli/access/acl_parse.h"
#include "client/cli/access/acl_show.h"
#include "client/cli/access/broken_imports.h"
#include "client/cli/common/client.h"
#include "client/cli/common/io.h"
#include "core/model/user.h"

static const struct esc_flag_spec modify_flag = {
	.name = "modify",
	.letter = 'm',
	.value = "SPEC",
	.help = "set entries, such as u:alice:rx,g:team:rwx",
	.repeatable = true
};
static const struct esc_flag_spec remove_flag = { .name = "remove",
						  .letter = 'x',
						  .value = "SPEC",
						  .help = "remove entries, such as u:alice",
						  .repeatable = true };
static const struct esc_flag_spec strip_flag = { .name = "remove-all",
						 .letter = 'b',
						 .help = "remove the ACL and the default ACL" };
static const struct esc_flag_spec drop_flag = { .name = "remove-default",
						.letter = 'k',
						.help = "remove the default ACL" };
static const struct esc_flag_spec default_flag = { .name = "default",
						   .letter = 'd',
						   .help = "apply -m and -x to the default ACL" };
static const struct esc_flag_spec no_mask_flag = { .name = "no-mask",
						   .letter = 'n',
						   .help = "do not recalculate the mask" };
static const struct esc_flag_spec mode_flag = { .name = "mode",
						.value = "MODE",
						.help = "set the mode, such as 750 or g+rx",
						.repeatable = true };
static const struct esc_flag_spec owner_flag = { .name = "owner",
						 .value = "USER",
						 .help = "set the owner" };
static const struct esc_flag_spec group_flag = { .name = "group",
						 .value = "GROUP",
						 .help = "set the group" };
static const struct esc_flag_spec numeric_flag = { .name = "numeric",
						   .help = "show users and groups as numbers" };

struct change {
	const struct esc_cli *cli;
	bool is_wanted;
	struct esc_access_args args;
	struct esc_acl_parser parser;
	/* What the arguments point at. */
	uint32_t uid, gid;
	mode_t mode;
};

/* A mode sets, clears or keeps each bit. What it makes of no bits and of all tells which. */
static int read_mode(struct change *change, const char *text, struct esc_err *err) {
	change->args.edit.mode = &change->mode;
	int rc = esc_mode_apply(text, &change->mode, err);
	return rc < 0 ? rc : esc_mode_apply(text, &change->args.edit.kept_mode, err);
}

static int read_flag(struct change *change, const struct esc_given_flag *given,
		     struct esc_err *err) {
	const struct esc_flag_spec *spec = given->spec;
	int rc = 0;
	if (spec == &modify_flag || spec == &remove_flag)
		rc = esc_acl_parse_entries(&change->parser, given->value, spec == &remove_flag,
					   err);
	else if (spec == &strip_flag && esc_cli_switch(change->cli, spec))
		esc_acl_add_strip(&change->parser);
	else if (spec == &drop_flag && esc_cli_switch(change->cli, spec))
		esc_acl_add_drop_defaults(&change->parser);
	else if (spec == &mode_flag)
		rc = read_mode(change, given->value, err);
	else if (spec == &owner_flag)
		rc = esc_account_find(ESC_USER, esc_str_of(given->value), &change->uid, err);
	else if (spec == &group_flag)
		rc = esc_account_find(ESC_GROUP, esc_str_of(given->value), &change->gid, err);
	else
		return 0;
	change->is_wanted = true;
	return rc < 0 ? ESC_USAGE : 0;
}

static int apply(const struct esc_client *client, const struct change *change,
		 struct esc_err *err) {
	struct esc_arena *arena = change->parser.arena;
	struct esc_broken_imports imports;
	int rc = arena->exhausted ? esc_fail_memory(err)
				  : esc_broken_imports_watch(client, &change->args.name, arena,
							     &imports, err);
	if (rc == 0)
		rc = ESC_CALL(client->conn, esc_change_access_op, &change->args, NULL, .err = err);
	if (rc == 0)
		esc_broken_imports_warn(client, &imports);
	return rc;
}

static int show_or_change(struct esc_cli *cli, struct esc_err *err) {
	struct change change = {
		.cli = cli,
		.args = { .acl.keep_mask = esc_cli_switch(cli, &no_mask_flag),
			  .edit = { .uid = esc_cli_value(cli, &owner_flag, NULL) ? &change.uid
										 : NULL,
				    .gid = esc_cli_value(cli, &group_flag, NULL) ? &change.gid
										 : NULL,
				    .kept_mode = 0777 } },
		.parser = { .arena = &cli->arena,
			    .all_default = esc_cli_switch(cli, &default_flag),
			    .edit = &change.args.acl }
	};
	int json = esc_wants_json(cli, err), rc = ESC_MIN(json, 0);
	for (size_t i = 0; rc == 0 && i < cli->flag_count; i++)
		rc = read_flag(&change, &cli->flags[i], err);
	ESC_CLIENT(client);

	if (rc == 0)
		rc = esc_reference_open_any(&client, cli, &change.args.name, err);
	if (rc == 0 && change.is_wanted)
		rc = apply(&client, &change, err);
	if (rc != 0 || (change.is_wanted && !json))
		return rc;

	struct esc_record record;
	ESC_BUF(text);
	rc = esc_client_describe(&client, &change.args.name, 0, &cli->arena, &record, err);
	if (rc != 0)
		return rc;
	(json ? esc_acl_write_json : esc_acl_write)(&text, &record,
						    esc_cli_switch(cli, &numeric_flag));
	return esc_print_buf(&text, err);
}

const struct esc_command esc_access_commands[] = {
	{ .words = "env access",
	  .operands = "REF|ORG/[PROJECT/]",
	  .summary = "Show or change who has access",
	  .run = show_or_change,
	  .flags = { &modify_flag, &remove_flag, &strip_flag, &drop_flag, &default_flag,
		     &no_mask_flag, &mode_flag, &owner_flag, &group_flag, &numeric_flag,
		     &esc_flag_output, &esc_flag_env } },
	{ 0 },
};
