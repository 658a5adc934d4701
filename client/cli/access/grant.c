/* escfs env access grants, revoke and regrant. */

#include "client/cli/common/client.h"
#include "client/cli/print/print.h"

struct grants {
	struct esc_name name;
	struct esc_grant_list list;
	struct esc_err damage;
};

static int read_grants(struct esc_client *client, struct esc_cli *cli, struct grants *ret,
		       struct esc_err *err) {
	int rc = esc_reference_open_name(client, cli, &ret->name, err);
	return rc != 0 ? rc
		       : esc_list_accept(ESC_CLI_CALL(cli, client->conn, esc_grants_op, &ret->name,
						      &ret->list, err),
					 &ret->damage, err);
}

static void write_json(struct esc_buf *buf, const struct grants *grants) {
	struct esc_json_writer out = { .buf = buf };
	esc_out_open_list(&out, "grants");
	for (size_t i = 0; i < grants->list.count; i++) {
		esc_out_open(&out, NULL, '{');
		esc_out_text(&out, "importer", grants->list.items[i].grant.importer_name.text);
		esc_out_bool(&out, "void", grants->list.items[i].is_void);
		esc_stamp_write_json(&out, "created", "creator", grants->list.items[i].grant.made);
		esc_out_close(&out, '}');
	}
	esc_out_close_list(&out);
}

static int list(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct grants grants = { 0 };
	int rc = read_grants(&client, cli, &grants, err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	if (cli->json) {
		write_json(&text, &grants);
		return esc_list_conclude(esc_print_buf(&text, err), &grants.damage, err);
	}
	struct esc_table table = { .arena = &cli->arena,
				   .columns = {
					   { "IMPORTER" }, { "STATE" }, { "GRANTED" }, { "BY" } } };
	for (size_t i = 0; i < grants.list.count; i++) {
		esc_table_add(&table, esc_str_of(grants.list.items[i].grant.importer_name.text));
		esc_table_add(&table,
			      esc_str_of(grants.list.items[i].is_void ? "void" : "in force"));
		esc_stamp_tabulate(&table, cli, grants.list.items[i].grant.made);
	}
	esc_table_write(&text, &table);
	return esc_list_conclude(esc_page_buf(cli, &text, err), &grants.damage, err);
}

/* Imports never leave an org, so an importer may be written as an import is. */
static int read_importer(const char *text, const struct esc_name *imported, struct esc_name *ret,
			 struct esc_err *err) {
	if (strpbrk(text, "@:"))
		return esc_fail(err, -EINVAL,
				"a grant is for all revisions; give %s without a version",
				ESC_QUOTE_TEXT(text));
	struct esc_name org = esc_name_ancestor(imported, ESC_ORG);
	struct esc_ref ref = { 0 };
	int rc = strchr(text, '/') == strrchr(text, '/')
			 ? esc_ref_parse_import(&org, esc_str_of(text), &ref, err)
			 : esc_name_extend(&ref.name, esc_str_of(text), err);
	*ret = ref.name;
	return rc;
}

static int revoke_grant(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_grant_args args;
	int rc = esc_reference_open_name(&client, cli, &args.name, err);
	if (rc == 0)
		rc = read_importer(cli->operands[1], &args.name, &args.importer, err);
	if (rc == 0)
		rc = ESC_CALL(client.conn, esc_revoke_grant_op, &args, NULL, .err = err);
	return rc != 0 ? rc
		       : esc_printf(err, "%s can no longer import %s.\n", args.importer.text,
				    args.name.text);
}

static int take_over(const struct esc_client *client, const struct esc_name *name,
		     const struct esc_name *importer, struct esc_err *err) {

	const struct esc_grant_args args = { .name = *name, .importer = *importer };
	int rc = ESC_CALL(client->conn, esc_take_over_grant_op, &args, NULL, .err = err);
	return rc < 0 ? rc : esc_printf(err, "%s may import %s.\n", importer->text, name->text);
}

static int regrant(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct grants grants = { 0 };
	int rc = read_grants(&client, cli, &grants, err);
	if (rc != 0)
		return rc;
	struct esc_name *importers = ESC_NEW(&cli->arena, struct esc_name,
					     ESC_MAX(cli->operand_count, grants.list.count));
	if (!importers)
		return esc_fail_memory(err);
	size_t count = 0;
	for (size_t i = 1; rc == 0 && i < cli->operand_count; i++)
		rc = read_importer(cli->operands[i], &grants.name, &importers[count++], err);
	for (size_t i = 0; cli->operand_count == 1 && i < grants.list.count; i++)
		if (grants.list.items[i].is_void)
			importers[count++] = grants.list.items[i].grant.importer_name;

	for (size_t i = 0; rc == 0 && i < count; i++)
		rc = take_over(&client, &grants.name, &importers[i], err);
	if (cli->operand_count == 1)
		rc = esc_list_conclude(rc, &grants.damage, err);
	return count || rc != 0 ? rc
				: esc_printf(err, "No grant on %s is void.\n", grants.name.text);
}

const struct esc_command esc_grant_commands[] = {
	{ .words = "env access grants",
	  .operands = "REF",
	  .summary = "List the environments allowed to import one",
	  .run = list,
	  .flags = { &esc_flag_output, &esc_flag_utc, &esc_flag_pager } },
	{ .words = "env access revoke",
	  .operands = "REF IMPORTER",
	  .summary = "Stop an environment from importing one",
	  .run = revoke_grant },
	{ .words = "env access regrant",
	  .operands = "REF [IMPORTER...]",
	  .summary = "Take over grants, by default the void ones",
	  .run = regrant },
	{ 0 },
};
