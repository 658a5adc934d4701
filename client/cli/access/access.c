/* escfs env access. */
#include "client/cli/access/acl_edit.h"
#include "client/cli/access/acl_show.h"
#include "client/cli/access/broken_imports.h"
#include "client/cli/commands.h"
#include "client/cli/common/io.h"
#include "client/cli/common/reference.h"
#include "core/model/user.h"

static const struct esc_flag_spec modify_flag = { "modify", 'm', "SPEC",
						  "set entries, such as u:alice:rx,g:team:rwx",
						  .repeatable = true };
static const struct esc_flag_spec remove_flag = { "remove", 'x', "SPEC",
						  "remove entries, such as u:alice",
						  .repeatable = true };
static const struct esc_flag_spec strip_flag = { "remove-all", 'b', NULL,
						 "remove the ACL and the default ACL" };
static const struct esc_flag_spec drop_flag = { "remove-default", 'k', NULL,
						"remove the default ACL" };
static const struct esc_flag_spec default_flag = { "default", 'd', NULL,
						   "apply -m and -x to the default ACL" };
static const struct esc_flag_spec no_mask_flag = { "no-mask", 'n', NULL,
						   "do not recalculate the mask" };
static const struct esc_flag_spec mode_flag = { "mode", 0, "MODE",
						"set the mode, such as 750 or g+rx",
						.repeatable = true };
static const struct esc_flag_spec owner_flag = { "owner", 0, "USER", "set the owner" };
static const struct esc_flag_spec group_flag = { "group", 0, "GROUP", "set the group" };
static const struct esc_flag_spec numeric_flag = { "numeric", 0, NULL,
						   "show users and groups as numbers" };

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
	*acls = (struct esc_acls){ record->policy, record->defaults, record->has_defaults };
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
	struct esc_breakage breakage;
	int rc = esc_breakage_watch(client, name, change->acl.arena, &breakage, err);
	if (rc == 0)
		rc = ESC_ASK(client->desk, revise_access, name, make_edit, change, err);
	if (rc == 0)
		esc_breakage_warn(client, &breakage);
	return rc;
}

static int show_or_change(struct esc_cli *cli, struct esc_err *err) {
	struct change change = { cli, .acl = { &cli->arena, esc_cli_switch(cli, &default_flag),
					       esc_cli_switch(cli, &no_mask_flag) } };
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
	rc = ESC_ASK(client.desk, describe, &name, 0, &cli->arena, &record, err);
	if (rc != 0)
		return rc;
	(json ? esc_acl_write_json : esc_acl_write)(&text, &record,
						    esc_cli_switch(cli, &numeric_flag));
	return esc_print_buf(&text, err);
}

const struct esc_command esc_command_env_access = {
	"env access",
	NULL,
	"REF|ORG/[PROJECT/]",
	"Show or change who has access",
	1,
	1,
	show_or_change,
	{ &modify_flag, &remove_flag, &strip_flag, &drop_flag, &default_flag, &no_mask_flag,
	  &mode_flag, &owner_flag, &group_flag, &numeric_flag, &esc_flag_output, &esc_flag_env },
};
