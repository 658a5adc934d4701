/* escfs env access. */
#include "client/cli/access/acl_edit.h"
#include "client/cli/access/acl_show.h"
#include "client/cli/access/broken_imports.h"
#include "client/cli/common/io.h"
#include "client/cli/common/reference.h"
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
	struct esc_acl_edit acl;
	uint32_t uid, gid;
	/* What the edit that is given to the service points at. */
	struct esc_acls acls;
	mode_t mode;
};

static int read_flag(struct change *change, const struct esc_given_flag *given,
		     struct esc_err *err) {
	const struct esc_flag_spec *spec = given->spec;
	int rc = 0;
	if (spec == &modify_flag || spec == &remove_flag)
		rc = esc_acl_edit_entries(&change->acl, given->value, spec == &remove_flag, err);
	else if (spec == &strip_flag && esc_cli_switch(change->cli, spec))
		esc_acl_edit_strip(&change->acl);
	else if (spec == &drop_flag && esc_cli_switch(change->cli, spec))
		esc_acl_edit_drop_defaults(&change->acl);
	else if (spec == &mode_flag)
		rc = esc_mode_apply(given->value, &change->mode, err);
	else if (spec == &owner_flag)
		rc = esc_account_find(ESC_USER, esc_str_of(given->value), &change->uid, err);
	else if (spec == &group_flag)
		rc = esc_account_find(ESC_GROUP, esc_str_of(given->value), &change->gid, err);
	else
		return 0;
	change->is_wanted = true;
	return rc < 0 ? ESC_USAGE : 0;
}

static int make_edit(void *context, const struct esc_record *record, struct esc_access_edit *ret,
		     struct esc_err *err) {
	struct change *change = context;
	const struct esc_cli *cli = change->cli;
	struct esc_acls *acls = &change->acls;
	*acls = (struct esc_acls){ .access = record->policy,
				   .defaults = record->defaults,
				   .has_defaults = record->has_defaults };
	int rc = esc_acl_edit_apply(&change->acl, acls, err);
	change->mode = acls->access.mode;
	for (size_t i = 0; rc == 0 && i < cli->flag_count; i++)
		if (cli->flags[i].spec == &mode_flag)
			rc = esc_mode_apply(cli->flags[i].value, &change->mode, err);
	*ret = (struct esc_access_edit){
		.uid = esc_cli_value(cli, &owner_flag, NULL) ? &change->uid : NULL,
		.gid = esc_cli_value(cli, &group_flag, NULL) ? &change->gid : NULL,
		.mode = &change->mode,
		.acl = &acls->access,
		.defaults = acls->has_defaults ? &acls->defaults : NULL,
		.remove_defaults = !acls->has_defaults,
	};
	return rc;
}

static int apply(const struct esc_client *client, const struct esc_name *name,
		 struct change *change, struct esc_err *err) {
	struct esc_broken_imports breakage;
	int rc = esc_broken_imports_watch(client, name, change->acl.arena, &breakage, err);
	if (rc == 0)
		rc = ESC_ASK(client->conn, revise_access, name, make_edit, change, err);
	if (rc == 0)
		esc_broken_imports_warn(client, &breakage);
	return rc;
}

static int show_or_change(struct esc_cli *cli, struct esc_err *err) {
	struct change change = { .cli = cli,
				 .acl = { .arena = &cli->arena,
					  .all_default = esc_cli_switch(cli, &default_flag),
					  .keep_mask = esc_cli_switch(cli, &no_mask_flag) } };
	int json = esc_wants_json(cli, err), rc = ESC_MIN(json, 0);
	for (size_t i = 0; rc == 0 && i < cli->flag_count; i++)
		rc = read_flag(&change, &cli->flags[i], err);
	ESC_CLIENT(client);
	struct esc_name name;
	if (rc == 0)
		rc = esc_reference_open_any(&client, cli, &name, err);
	if (rc == 0 && change.is_wanted)
		rc = apply(&client, &name, &change, err);
	if (rc != 0 || (change.is_wanted && !json))
		return rc;

	struct esc_record record;
	ESC_BUF(text);
	rc = ESC_ASK(client.conn, describe, &name, 0, &cli->arena, &record, err);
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
