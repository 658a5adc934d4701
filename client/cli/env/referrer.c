/* escfs env referrer list. */

#include <inttypes.h>

#include "client/cli/common/client.h"
#include "client/cli/print/print.h"

enum {
	COUNT_MAX = 500
};

static const struct esc_flag_spec count_flag = { .name = "count",
						 .value = "N",
						 .help = "list at most 1 to 500" };
static const struct esc_flag_spec all_flag = { .name = "all",
					       .help = "list them all (the default)" };
static const struct esc_flag_spec revisions_flag = {
	.name = "all-revisions", .help = "look in importers' earlier revisions too"
};
static const struct esc_flag_spec stack_flag = { .name = "latest-stack-version-only",
						 .help = "no effect: escfs has no stacks" };

static int read_limit(const struct esc_cli *cli, uint32_t *ret, struct esc_err *err) {
	const char *count = esc_cli_value(cli, &count_flag, NULL);
	*ret = UINT32_MAX;
	if (count && esc_cli_switch(cli, &all_flag))
		return esc_fail(err, ESC_USAGE, "give either --count or --all");
	if (count && (!esc_str_to_u32(esc_str_of(count), ret) || *ret < 1 || *ret > COUNT_MAX))
		return esc_fail(err, ESC_USAGE, "--count must be from 1 to %d", COUNT_MAX);
	return 0;
}

static struct esc_str pin_of(const struct esc_referrer *referrer, struct esc_arena *arena) {
	ESC_BUF(pin);
	esc_version_write(&pin, &referrer->version);
	return esc_buf_to_arena(&pin, arena);
}

static void out_referrer(struct esc_json_writer *out, const struct esc_referrer *referrer) {
	struct esc_name project = esc_name_ancestor(&referrer->name, ESC_PROJECT);
	esc_out_open(out, NULL, '{');
	esc_out_open(out, "environment", '{');
	esc_out_text(out, "project", esc_name_from(&project, ESC_PROJECT));
	esc_out_text(out, "name", esc_name_from(&referrer->name, ESC_ENV));
	esc_out_number(out, "revision", referrer->revision);
	esc_out_close(out, '}');
	esc_out_close(out, '}');
}

static void write_json(struct esc_buf *buf, struct esc_referrers list, struct esc_arena *arena) {
	struct esc_json_writer out = { .buf = buf };
	esc_out_open(&out, NULL, '{');
	esc_out_open(&out, "referrers", '{');
	for (size_t i = 0; i < list.count;) {
		struct esc_str pin = pin_of(&list.items[i], arena);
		esc_out_open(&out, pin.ptr, '[');
		do
			out_referrer(&out, &list.items[i++]);
		while (i < list.count && esc_str_eq(pin, pin_of(&list.items[i], arena)));
		esc_out_close(&out, ']');
	}
	esc_out_close(&out, '}');
	esc_out_close(&out, '}');
}

static void write_table(struct esc_buf *buf, struct esc_referrers list, struct esc_arena *arena) {
	struct esc_table table = { .arena = arena,
				   .columns = { { "REVISION" }, { "KIND" }, { "REFERRER" } } };
	for (size_t i = 0; i < list.count; i++) {
		const struct esc_referrer *referrer = &list.items[i];
		esc_table_add(&table, pin_of(referrer, arena));
		esc_table_add(&table, ESC_STR("environment"));
		esc_table_add(&table, esc_arena_printf(arena, "%s@%" PRIu32,
						       esc_name_from(&referrer->name, ESC_PROJECT),
						       referrer->revision));
	}
	esc_table_write(buf, &table);
}

static int list_referrers(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_referrers_args args = { .all_revisions = esc_cli_switch(cli, &revisions_flag) };
	struct esc_referrers list = { 0 };
	struct esc_err damage = { 0 };
	uint32_t limit = 0;
	int rc = read_limit(cli, &limit, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, &args.name, err);
	if (rc == 0)
		rc = ESC_CLI_CALL(cli, client.conn, esc_referrers_op, &args, &list, err);
	rc = esc_list_accept(rc, &damage, err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	list.count = ESC_MIN(list.count, limit);
	(cli->json ? write_json : write_table)(&text, list, &cli->arena);
	return cli->arena.exhausted ? esc_fail_memory(err)
				    : esc_list_conclude(esc_print_buf(&text, err), &damage, err);
}

const struct esc_command esc_referrer_commands[] = {
	{ .words = "env referrer list",
	  .alias = "env referrer ls",
	  .operands = "REF",
	  .summary = "List the environments that import one",
	  .run = list_referrers,
	  .flags = { &count_flag, &all_flag, &revisions_flag, &stack_flag, &esc_flag_output } },
	{ 0 },
};
