/* escfs env schedule. */

#include "client/cli/common/client.h"
#include "client/cli/print/print.h"

#define KIND "environment_rotation"

static const struct esc_flag_spec cron_flag = { .name = "cron",
						.value = "EXPR",
						.help = "five fields, in UTC" };
static const struct esc_flag_spec once_flag = { .name = "once",
						.value = "TIME",
						.help = "one time, in RFC 3339" };
static const struct esc_flag_spec count_flag = { .name = "count",
						 .value = "N",
						 .help = "show at most so many" };

static int read_timing(const struct esc_cli *cli, struct esc_timing *ret, struct esc_err *err) {
	const char *once = esc_cli_value(cli, &once_flag, NULL);
	*ret = (struct esc_timing){ esc_cli_value(cli, &cron_flag, NULL) };
	if (!ret->cron == !once)
		return esc_fail(err, ESC_USAGE, "give either --cron or --once");
	if (once && !esc_time_parse_exactly(esc_str_of(once), &ret->once))
		return esc_fail(err, ESC_USAGE,
				"--once needs a time in RFC 3339, such as 2031-01-02T03:00:00Z");
	return 0;
}

static int set(struct esc_cli *cli, struct esc_err *err) {
	bool is_new = cli->operand_count == 1;
	struct esc_timing timing;
	struct esc_change_schedule_args args = { .id = is_new ? NULL : cli->operands[1],
						 .timing = &timing };
	const char *id = NULL;
	ESC_CLIENT(client);
	int rc = read_timing(cli, &timing, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, &args.name, err);
	if (rc == 0)
		rc = ESC_CLI_CALL(cli, client.conn, esc_change_schedule_op, &args, &id, err);
	return rc < 0 ? rc
		      : esc_printf(err, "%s schedule %s for %s\n", is_new ? "Created" : "Updated",
				   id, args.name.text);
}

static int remove_schedule(struct esc_cli *cli, struct esc_err *err) {
	struct esc_change_schedule_args args = { .id = cli->operands[1] };
	ESC_CLIENT(client);
	int rc = esc_reference_open_name(&client, cli, &args.name, err);
	if (rc == 0 && !esc_is_confirmed(cli)) {
		const struct esc_schedule_args query = { .name = args.name, .id = args.id };
		rc = ESC_CALL(client.conn, esc_schedule_op, &query, NULL, .err = err);
		if (rc == 0)
			rc = esc_confirm_removal(
				esc_arena_printf(&cli->arena, "the schedule %s", args.id), "remove",
				err);
	}
	if (rc == 0)
		rc = ESC_CALL(client.conn, esc_change_schedule_op, &args, NULL, .err = err);
	return rc < 0 ? rc
		      : esc_printf(err, "Removed schedule %s from %s\n", args.id, args.name.text);
}

static const char *format_time(struct esc_cli *cli, int64_t time) {
	if (!time)
		return "never";
	struct tm parts;
	char text[32], zone[8];
	(esc_cli_switch(cli, &esc_flag_utc) ? gmtime_r
					    : localtime_r)(&(time_t){ time / ESC_SECOND }, &parts);
	strftime(text, sizeof(text), "%FT%T", &parts);
	strftime(zone, sizeof(zone), "%z", &parts);
	return parts.tm_gmtoff
		       ? esc_arena_printf(&cli->arena, "%s%.3s:%s", text, zone, zone + 3).ptr
		       : esc_arena_printf(&cli->arena, "%sZ", text).ptr;
}

static const struct column {
	const char *heading, *key, *label;
} columns[] = {
	{ "ID", "id", "ID:" },
	{ "KIND", "kind", "Kind:" },
	{ "SCHEDULE", "schedule", "Schedule:" },
	{ "NEXT", "nextExecution", "Next execution:" },
	{ "LAST", "lastExecuted", "Last executed:" },
};

/* A schedule as `list`, `get` and `history` show it. */
struct view {
	struct esc_schedule schedule;
	const char *cells[ESC_COUNT(columns)];
	uint32_t limit;
};

static int read_view(struct esc_cli *cli, struct view *ret, struct esc_err *err) {
	const char *count = esc_cli_value(cli, &count_flag, "0");
	*ret = (struct view){ 0 };
	if (!esc_str_to_u32(esc_str_of(count), &ret->limit))
		return esc_fail(err, ESC_USAGE, "--count must be a number, or 0 for all");
	ESC_CLIENT(client);
	struct esc_schedule_args args = { .id = cli->operand_count > 1 ? cli->operands[1] : NULL };
	const struct esc_schedule *schedule = &ret->schedule;
	int rc = esc_reference_open_name(&client, cli, &args.name, err);
	if (rc == 0)
		rc = ESC_CLI_CALL(cli, client.conn, esc_schedule_op, &args, &ret->schedule, err);
	const char *const cells[] = {
		schedule->id,
		KIND,
		schedule->timing.cron ? schedule->timing.cron
				      : format_time(cli, schedule->timing.once),
		format_time(cli, schedule->next),
		format_time(cli,
			    schedule->run_count ? schedule->runs[schedule->run_count - 1].time : 0),
	};
	memcpy(ret->cells, cells, sizeof(cells));
	return rc;
}

static void out_schedule(struct esc_json_writer *out, const struct view *view) {
	esc_out_open(out, NULL, '{');
	for (size_t i = 0; i < ESC_COUNT(columns); i++)
		esc_out_text(out, columns[i].key, view->cells[i]);
	esc_out_close(out, '}');
}

static int list(struct esc_cli *cli, struct esc_err *err) {
	struct view view;
	int rc = read_view(cli, &view, err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	if (cli->json) {
		struct esc_json_writer out = { .buf = &text };
		esc_out_open_list(&out, "schedules");
		if (view.schedule.id)
			out_schedule(&out, &view);
		esc_out_close_list(&out);
		return esc_print_buf(&text, err);
	}
	struct esc_table table = { .arena = &cli->arena };
	for (size_t i = 0; view.schedule.id && i < ESC_COUNT(columns); i++) {
		table.columns[i].heading = columns[i].heading;
		esc_table_add(&table, esc_str_of(view.cells[i]));
	}
	esc_table_write(&text, &table);
	return esc_print_buf(&text, err);
}

static int get(struct esc_cli *cli, struct esc_err *err) {
	struct view view;
	int rc = read_view(cli, &view, err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	if (cli->json)
		out_schedule(&(struct esc_json_writer){ .buf = &text }, &view);
	for (size_t i = 0; !cli->json && i < ESC_COUNT(columns); i++)
		esc_buf_printf(&text, "%s %s\n", columns[i].label, view.cells[i]);
	return esc_print_buf(&text, err);
}

static void out_run(struct esc_json_writer *out, struct esc_cli *cli,
		    const struct esc_schedule_run *run) {
	esc_out_open(out, NULL, '{');
	esc_out_text(out, "id", run->id);
	esc_out_text(out, "executed", format_time(cli, run->time));
	esc_out_number(out, "version", run->revision);
	esc_out_text(out, "result", run->failure ? "failed" : "succeeded");
	if (run->failure && run->failure[0])
		esc_out_text(out, "error", run->failure);
	esc_out_close(out, '}');
}

static void tabulate_run(struct esc_table *table, struct esc_cli *cli,
			 const struct esc_schedule_run *run) {
	esc_table_add(table, esc_str_of(run->id));
	esc_table_add(table, esc_str_of(format_time(cli, run->time)));
	esc_table_add(table, esc_arena_printf(&cli->arena, "%u", run->revision));
	esc_table_add(table, run->failure
				     ? esc_arena_printf(&cli->arena, "failed%s%s",
							run->failure[0] ? ": " : "", run->failure)
				     : ESC_STR("succeeded"));
}

static int history(struct esc_cli *cli, struct esc_err *err) {
	struct view view;
	int rc = read_view(cli, &view, err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	struct esc_json_writer out = { .buf = &text };
	struct esc_table table = {
		.arena = &cli->arena,
		.columns = { { "ID" }, { "EXECUTED" }, { "VERSION", true }, { "RESULT" } }
	};
	size_t count = view.schedule.run_count;
	if (cli->json)
		esc_out_open_list(&out, "events");
	for (size_t i = 1; i <= count && (!view.limit || i <= view.limit); i++)
		if (cli->json)
			out_run(&out, cli, &view.schedule.runs[count - i]);
		else
			tabulate_run(&table, cli, &view.schedule.runs[count - i]);
	if (cli->json)
		esc_out_close_list(&out);
	esc_table_write(&text, &table);
	return esc_print_buf(&text, err);
}

const struct esc_command esc_schedule_commands[] = {
	{ .words = "env schedule new",
	  .operands = "REF",
	  .summary = "Have a mount rotate an environment on a schedule",
	  .run = set,
	  .flags = { &cron_flag, &once_flag } },
	{ .words = "env schedule edit",
	  .alias = "env schedule update",
	  .operands = "REF ID",
	  .summary = "Change when a schedule runs",
	  .run = set,
	  .flags = { &cron_flag, &once_flag } },
	{ .words = "env schedule list",
	  .alias = "env schedule ls",
	  .operands = "REF",
	  .summary = "List an environment's schedule",
	  .run = list,
	  .flags = { &count_flag, &esc_flag_utc, &esc_flag_output } },
	{ .words = "env schedule get",
	  .operands = "REF ID",
	  .summary = "Show a schedule",
	  .run = get,
	  .flags = { &esc_flag_utc, &esc_flag_output } },
	{ .words = "env schedule history",
	  .operands = "REF ID",
	  .summary = "Show a schedule's runs, newest first",
	  .run = history,
	  .flags = { &count_flag, &esc_flag_utc, &esc_flag_output } },
	{ .words = "env schedule remove",
	  .alias = "env schedule rm",
	  .operands = "REF ID",
	  .summary = "Remove a schedule",
	  .run = remove_schedule,
	  .flags = { &esc_flag_yes } },
	/* esc has three names each for `edit` and `remove`, and a row holds only two. */
	{ .words = "env schedule modify",
	  .operands = "REF ID",
	  .summary = "The same as edit",
	  .run = set,
	  .flags = { &cron_flag, &once_flag } },
	{ .words = "env schedule delete",
	  .operands = "REF ID",
	  .summary = "The same as remove",
	  .run = remove_schedule,
	  .flags = { &esc_flag_yes } },
	{ 0 },
};
