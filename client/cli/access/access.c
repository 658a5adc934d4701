/* escfs env access: shows or changes access, and warns of the imports that a change breaks. */
#include "client/cli/access/acl.h"
#include "client/cli/common/client.h"
#include "client/os/report.h"
#include "core/model/user.h"

/* The grants in force on the environments at or below a name. */
struct grant_snapshot {
	struct env_grants *items;
	size_t count;
	size_t unlisted; /* environments whose grants the caller may not list */
};

struct env_grants {
	const struct esc_name *name;
	struct esc_grant_list grants;
};

static int list_grants(const struct esc_client *client, struct env_grants *env,
		       struct esc_arena *arena, struct esc_err *err) {
	return ESC_CALL(client->conn, esc_grants_op, env->name, &env->grants, .arena = arena,
			.err = err);
}

/* Call this before the change, and warn_of_broken_imports() after it. */
static int record_grants(const struct esc_client *client, const struct esc_name *name,
			 struct esc_arena *arena, struct grant_snapshot *ret, struct esc_err *err) {
	struct esc_env_list all = { .items = (struct esc_name *)name, .count = 1 };
	int rc = name->level == ESC_ENV ? 0
					: ESC_CALL(client->conn, esc_list_op, NULL, &all,
						   .arena = arena, .err = err);
	*ret = (struct grant_snapshot){ 0 };
	for (size_t i = 0; rc == 0 && i < all.count; i++) {
		struct env_grants env = { .name = &all.items[i] };
		struct esc_name above = esc_name_ancestor(env.name, name->level);
		if (!esc_name_eq(&above, name))
			continue;
		if (list_grants(client, &env, arena, &(struct esc_err){ 0 }) < 0)
			ret->unlisted++;
		else if (env.grants.count)
			ESC_APPEND(arena, ret->items, ret->count, env);
	}
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}

static bool was_in_force(const struct env_grants *before, const struct esc_grant *grant) {
	for (size_t i = 0; i < before->grants.count; i++)
		if (esc_id_eq(&before->grants.items[i].grant.importer, &grant->importer))
			return !before->grants.items[i].is_void;
	return false;
}

/* Warns of each grant that has become void. False if the grants cannot be listed. */
static bool warn_of(const struct esc_client *client, const struct env_grants *before) {
	ESC_ARENA(arena);
	struct env_grants now = { .name = before->name };
	if (list_grants(client, &now, &arena, &(struct esc_err){ 0 }) < 0)
		return false;
	for (size_t i = 0; i < now.grants.count; i++) {
		const char *importer = now.grants.items[i].grant.importer_name.text;
		if (now.grants.items[i].is_void && was_in_force(before, &now.grants.items[i].grant))
			esc_report_warning(
				"%s can no longer import %s, which its owner cannot open now; to "
				"allow it, run `escfs env access regrant %s %s`",
				importer, now.name->text, now.name->text, importer);
	}
	return true;
}

static void warn_of_broken_imports(const struct esc_client *client,
				   const struct grant_snapshot *imports) {
	size_t unlisted = imports->unlisted;
	for (size_t i = 0; i < imports->count; i++)
		unlisted += !warn_of(client, &imports->items[i]);
	if (unlisted)
		esc_report_warning(
			"cannot tell whether this breaks importers of %zu environment(s); their "
			"owners can see with `escfs env access grants`",
			unlisted);
}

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

/* A mode sets, clears or keeps each bit. Applying it to 000 and to 777 tells which. */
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
	struct grant_snapshot imports;
	int rc = arena->exhausted ? esc_fail_memory(err)
				  : record_grants(client, &change->args.name, arena, &imports, err);
	if (rc == 0)
		rc = ESC_CALL(client->conn, esc_change_access_op, &change->args, NULL, .err = err);
	if (rc == 0)
		warn_of_broken_imports(client, &imports);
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
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < cli->flag_count; i++)
		rc = read_flag(&change, &cli->flags[i], err);
	ESC_CLIENT(client);

	if (rc == 0)
		rc = esc_reference_open_any(&client, cli, &change.args.name, err);
	if (rc == 0 && change.is_wanted)
		rc = apply(&client, &change, err);
	if (rc != 0 || (change.is_wanted && !cli->json))
		return rc;

	struct esc_record record;
	ESC_BUF(text);
	rc = esc_client_describe(&client, &change.args.name, 0, &cli->arena, &record, err);
	if (rc != 0)
		return rc;
	(cli->json ? esc_acl_write_json : esc_acl_write)(&text, &record,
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
		     &esc_flag_output } },
	{ 0 },
};
