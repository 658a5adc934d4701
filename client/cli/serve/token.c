/* escfs token new, ls and rm. */
#include "client/cli/common/client.h"
#include "client/cli/print/print.h"

static const struct esc_flag_spec user_flag = {
	.name = "user",
	.value = "USER",
	.help = "another user than yourself; for root or the store's owner"
};
static const struct esc_flag_spec group_flag = {
	.name = "group",
	.value = "GROUP",
	.help = "give it this group, and none that is not named; it may be repeated",
	.repeatable = true
};
static const struct esc_flag_spec expires_flag = { .name = "expires",
						   .value = "DURATION",
						   .help = "how long it lasts (default 30d)" };

/* Leaves the pointer alone if no user is given. */
static int read_user(const struct esc_cli *cli, uid_t *uid, const uid_t **ret,
		     struct esc_err *err) {
	const char *user = esc_cli_value(cli, &user_flag, NULL);
	if (!user)
		return 0;
	*ret = uid;
	return esc_account_find(ESC_USER, esc_str_of(user), uid, err);
}

static int read_groups(struct esc_cli *cli, struct esc_new_token_args *args, struct esc_err *err) {
	gid_t *groups = NULL;
	for (size_t i = 0; i < cli->flag_count; i++) {
		if (cli->flags[i].spec != &group_flag)
			continue;
		gid_t gid;
		int rc = esc_account_find(ESC_GROUP, esc_str_of(cli->flags[i].value), &gid, err);
		if (rc != 0)
			return rc;
		ESC_APPEND(&cli->arena, groups, args->group_count, gid);
	}
	args->groups = groups;
	return cli->arena.exhausted ? esc_fail_memory(err) : 0;
}

static int create_token(struct esc_cli *cli, struct esc_err *err) {
	struct esc_new_token_args args = { .name = cli->operands[0] };
	const char *expires = esc_cli_value(cli, &expires_flag, NULL);
	if (expires &&
	    (!esc_duration_parse(esc_str_of(expires), &args.lifetime) || args.lifetime <= 0))
		return esc_fail(err, ESC_USAGE,
				"--expires takes a duration such as 12h or 90d, not %s",
				ESC_QUOTE_TEXT(expires));
	ESC_CLIENT(client);
	uid_t uid;
	struct esc_str token;
	client.may_make = true;
	int rc = read_user(cli, &uid, &args.uid, err);
	if (rc == 0)
		rc = read_groups(cli, &args, err);
	if (rc == 0)
		rc = esc_client_open(&client, cli, err);
	if (rc == 0)
		rc = ESC_CLI_CALL(cli, client.conn, esc_new_token_op, &args, &token, err);
	if (rc != 0)
		return rc;
	ESC_BUF(line);
	esc_buf_add(&line, token);
	esc_buf_putc(&line, '\n');
	return esc_print_buf(&line, err);
}

static void write_json(struct esc_buf *buf, struct esc_tokens tokens) {
	struct esc_json_writer out = { .buf = buf };
	esc_out_open_list(&out, "tokens");
	for (size_t i = 0; i < tokens.count; i++) {
		const struct esc_token *token = &tokens.items[i];
		esc_out_open(&out, NULL, '{');
		esc_out_text(&out, "name", token->name);
		esc_out_text(&out, "user", esc_user_name(token->uid).text);
		esc_out_open(&out, "groups", '[');
		for (size_t g = 0; g < token->group_count; g++)
			esc_out_text(&out, NULL,
				     esc_account_export(ESC_GROUP, token->groups[g]).text);
		esc_out_close(&out, ']');
		esc_stamp_write_json(&out, "created", "creator", token->issued);
		esc_out_time(&out, "expires", token->expires);
		esc_out_close(&out, '}');
	}
	esc_out_close_list(&out);
}

static void tabulate(struct esc_table *table, const struct esc_cli *cli,
		     const struct esc_token *token) {
	ESC_BUF(groups);
	for (size_t g = 0; g < token->group_count; g++)
		esc_buf_printf(&groups, "%s%s", g ? "," : "",
			       esc_account_export(ESC_GROUP, token->groups[g]).text);
	struct esc_author_stamp end = { token->expires - token->expires % ESC_SECOND };
	esc_table_add(table, esc_str_of(token->name));
	esc_table_add(table, esc_str_of(esc_user_name(token->uid).text));
	esc_table_add(table, esc_buf_str(&groups));
	esc_table_add(table, esc_str_of(ESC_WHEN(cli, end)));
	esc_table_add(table, esc_str_of(esc_user_name(token->issued.uid).text));
}

static int list(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_tokens tokens = { 0 };
	struct esc_err damage = { 0 };
	int rc = esc_client_open(&client, cli, err);
	if (rc == 0)
		rc = esc_list_accept(
			ESC_CLI_CALL(cli, client.conn, esc_tokens_op, NULL, &tokens, err), &damage,
			err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	if (cli->json) {
		write_json(&text, tokens);
		return esc_list_conclude(esc_print_buf(&text, err), &damage, err);
	}
	struct esc_table table = {
		.arena = &cli->arena,
		.columns = { { "NAME" }, { "USER" }, { "GROUPS" }, { "EXPIRES" }, { "MADE BY" } }
	};
	for (size_t i = 0; i < tokens.count; i++)
		tabulate(&table, cli, &tokens.items[i]);
	esc_table_write(&text, &table);
	return esc_list_conclude(esc_page_buf(cli, &text, err), &damage, err);
}

static int remove_token(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	uid_t uid;
	struct esc_remove_token_args args = { .name = cli->operands[0] };
	int rc = read_user(cli, &uid, &args.uid, err);
	if (rc == 0)
		rc = esc_client_open(&client, cli, err);
	return rc != 0 ? rc : ESC_CALL(client.conn, esc_remove_token_op, &args, NULL, .err = err);
}

const struct esc_command esc_token_commands[] = {
	{ .words = "token new",
	  .operands = "NAME",
	  .summary = "Make a token for the API, and print it",
	  .run = create_token,
	  .flags = { &user_flag, &group_flag, &expires_flag } },
	{ .words = "token ls",
	  .alias = "token list",
	  .summary = "List tokens",
	  .run = list,
	  .flags = { &esc_flag_utc, &esc_flag_output, &esc_flag_pager } },
	{ .words = "token rm",
	  .alias = "token remove",
	  .operands = "NAME",
	  .summary = "Remove a token",
	  .run = remove_token,
	  .flags = { &user_flag } },
	{ 0 },
};
