/* escfs audit and audit verify. */
#include <fnmatch.h>
#include <inttypes.h>

#include "client/cli/common/client.h"
#include "client/cli/print/print.h"
#include "client/os/report.h"
#include "core/repo/check.h"
#include "core/service/audit/loss.h"
#include "core/service/ops.h"

struct filter {
	int64_t since, until;
	/* An empty list lets everything through. */
	uid_t *users;
	size_t user_count;
	struct words {
		struct esc_str *items;
		size_t count;
	} kinds, outcomes;
};

static const struct esc_flag_spec user_flag = { .name = "user",
						.value = "USER",
						.help = "only these users, between commas",
						.repeatable = true };
static const struct esc_flag_spec event_flag = { .name = "event",
						 .value = "EVENT",
						 .help = "only these events, such as open or save",
						 .choices = esc_event_kinds,
						 .repeatable = true };
static const struct esc_flag_spec outcome_flag = { .name = "outcome",
						   .value = "OUTCOME",
						   .help = "only ok, denied or error",
						   .choices = "ok|denied|error",
						   .repeatable = true };
static const struct esc_flag_spec since_flag = {
	.name = "since", .value = "TIME", .help = "from then on: 7d, 1h30m, a date or RFC 3339"
};
static const struct esc_flag_spec until_flag = { .name = "until",
						 .value = "TIME",
						 .help = "before then" };

/* A misspelt word would match nothing, which reads as "no one did". */
static int add_word(struct esc_arena *arena, struct words *words, const struct esc_flag_spec *spec,
		    struct esc_str word, struct esc_err *err) {
	for (struct esc_str rest = esc_str_of(spec->choices), choice; rest.len;) {
		esc_str_cut(rest, '|', &choice, &rest);
		if (esc_str_eq(choice, word)) {
			ESC_APPEND(arena, words->items, words->count, word);
			return 0;
		}
	}
	return esc_fail(err, -EINVAL, "unknown %s %s; use %s", spec->name, ESC_QUOTE(word),
			spec->choices);
}

/* A service has logins of its own, which may be spelt like this host's. */
static int add_user(struct esc_cli *cli, struct filter *filter, struct esc_str name,
		    struct esc_err *err) {
	uint32_t uid;
	int rc = esc_account_find(ESC_USER, name, &uid, err);
	if (rc == 0)
		ESC_APPEND(&cli->arena, filter->users, filter->user_count, uid);
	if (!name.len || !esc_cli_store_has_own_logins(cli))
		return rc;
	esc_err_clear(err);
	uid = esc_unmapped_id(name);
	ESC_APPEND(&cli->arena, filter->users, filter->user_count, uid);
	return 0;
}

static int add_item(struct esc_cli *cli, struct filter *filter, const struct esc_flag_spec *spec,
		    struct esc_str item, struct esc_err *err) {
	if (spec == &event_flag || spec == &outcome_flag)
		return add_word(&cli->arena,
				spec == &event_flag ? &filter->kinds : &filter->outcomes, spec,
				item, err);
	return spec == &user_flag ? add_user(cli, filter, item, err) : 0;
}

static int read_time(const struct esc_cli *cli, const struct esc_flag_spec *spec, int64_t *time,
		     struct esc_err *err) {
	const char *text = esc_cli_value(cli, spec, NULL);
	if (!text || esc_parse_time(text, esc_cli_switch(cli, &esc_flag_utc), time))
		return 0;
	return esc_fail(err, -EINVAL,
			"invalid time %s for --%s; give one such as 7d, 1h30m, 2025-01-31 or "
			"2025-01-31T09:00:00Z",
			ESC_QUOTE_TEXT(text), spec->name);
}

static int read_filter(struct esc_cli *cli, struct filter *ret, struct esc_err *err) {
	*ret = (struct filter){ .since = INT64_MIN, .until = INT64_MAX };
	int rc = read_time(cli, &since_flag, &ret->since, err);
	if (rc == 0)
		rc = read_time(cli, &until_flag, &ret->until, err);
	if (rc == 0 && ret->since > ret->until)
		rc = esc_fail(err, -EINVAL, "--since is later than --until; swap them");
	for (size_t i = 0; rc == 0 && i < cli->flag_count; i++) {
		struct esc_str rest = esc_str_of(cli->flags[i].value), item;
		for (bool more = true; rc == 0 && more;) {
			more = esc_str_cut(rest, ',', &item, &rest);
			rc = add_item(cli, ret, cli->flags[i].spec, item, err);
		}
	}
	if (rc < 0)
		return ESC_USAGE;
	return cli->arena.exhausted ? esc_fail_memory(err) : 0;
}

static bool is_listed_or_any(const struct words *words, struct esc_str word) {
	for (size_t i = 0; i < words->count; i++)
		if (esc_str_eq(words->items[i], word))
			return true;
	return !words->count;
}

/* Maps Pulumi Cloud's event names, such as `environment-version-tag-update`, to ours. The first row
 * that matches wins. */
static struct esc_str normalise_kind(struct esc_str kind) {
	static const struct {
		const char *part, *ours;
	} words[] = {
		{ "open", "open" },       { "decrypt", "open" },
		{ "read", "read" },       { "schedule", "schedule" },
		{ "retract", "retract" }, { "version?tag?delete", "untag" },
		{ "version?tag", "tag" }, { "tag", "label" },
		{ "clone", "clone" },     { "rotate", "rotate" },
		{ "create", "create" },   { "update", "save" },
		{ "delete", "delete" },
	};
	ESC_ARENA(arena);
	for (size_t i = 0; esc_str_starts_nocase(kind, "environment") && i < ESC_COUNT(words); i++)
		if (fnmatch(esc_arena_printf(&arena, "*%s*", words[i].part).ptr,
			    esc_arena_copy(&arena, kind).ptr, FNM_CASEFOLD) == 0)
			return esc_str_of(words[i].ours);
	return kind;
}

static bool filter_passes(const struct filter *filter, const struct esc_event *event) {
	if (event->time < filter->since || event->time >= filter->until)
		return false;
	/* A gap is always shown, since the lost events might have matched. */
	if (esc_str_is(event->kind, ESC_EVENT_GAP))
		return true;
	bool by_user = !filter->user_count;
	for (size_t i = 0; i < filter->user_count; i++)
		by_user |= filter->users[i] == event->uid;
	return by_user && is_listed_or_any(&filter->kinds, normalise_kind(event->kind)) &&
	       is_listed_or_any(&filter->outcomes, event->outcome);
}

enum {
	PRINT_BYTES = 64 * 1024
};

static const struct esc_flag_spec local_flag = {
	.name = "local", .help = "only this host's log of its mounts of a service"
};

struct printer {
	const struct esc_client *client;
	struct esc_name name;
	struct filter filter;
	bool json;
	struct esc_json_writer out; /* text output uses its buffer too */
	struct esc_err *err;
};

static void out_event(struct esc_json_writer *out, const struct esc_event *event) {
	esc_out_open(out, NULL, '{');
	esc_out_time(out, "time", event->time);
	esc_out_str(out, "event", event->kind);
	esc_out_str(out, "outcome", event->outcome);
	esc_out_str(out, "path", event->path);
	esc_out_number(out, "revision", event->revision);
	esc_out_number(out, "count", event->count);
	esc_out_str(out, "host", event->host);
	esc_out_number(out, "uid", event->uid);
	esc_out_number(out, "gid", event->gid);
	esc_out_number(out, "pid", (uint64_t)event->pid);
	ESC_ARENA(scratch);
	esc_out_str(out, "exe", esc_event_origin(event, &scratch));
	if (event->detail.len)
		esc_out_str(out, "detail", event->detail);
	esc_out_close(out, '}');
}

/* Text that could pass for more fields is quoted. */
static void write_field(struct esc_buf *buf, const char *label, struct esc_str text) {
	esc_buf_puts(buf, label);
	if (!text.len || memchr(text.ptr, ' ', text.len) || memchr(text.ptr, '"', text.len))
		esc_json_write_string(buf, text);
	else
		esc_buf_add(buf, text);
}

static void write_line(struct esc_buf *buf, const struct esc_event *event) {
	esc_buf_time(buf, event->time);
	write_field(buf, " ", event->kind);
	write_field(buf, " ", event->outcome);
	write_field(buf, " ", event->path);
	esc_buf_printf(buf, " revision=%" PRIu32 " count=%" PRIu64, event->revision, event->count);
	write_field(buf, " host=", event->host);
	esc_buf_printf(buf, " uid=%u gid=%u pid=%d", event->uid, event->gid, event->pid);
	ESC_ARENA(scratch);
	write_field(buf, " exe=", esc_event_origin(event, &scratch));
	if (event->detail.len)
		write_field(buf, " detail=", event->detail);
	esc_buf_putc(buf, '\n');
}

static int flush(struct printer *printer) {
	int rc = esc_print_buf(printer->out.buf, printer->err);
	esc_buf_clear(printer->out.buf);
	return rc;
}

static int print_event(void *context, const struct esc_event *event) {
	struct printer *printer = context;
	if (!filter_passes(&printer->filter, event))
		return 0;
	if (printer->json)
		out_event(&printer->out, event);
	else
		write_line(printer->out.buf, event);
	return printer->out.buf->len < PRINT_BYTES ? 0 : flush(printer);
}

static int print_local_event(void *context, const struct esc_event *event) {
	const struct printer *printer = context;
	return esc_str_is(event->kind, ESC_EVENT_GAP) ||
			       esc_event_is_below(event, printer->name.text)
		       ? print_event(context, event)
		       : 0;
}

/* If the server refuses its log, this host's log is still shown, with a warning. */
static int ignore_refusal(const struct esc_client *client, int rc, struct esc_err *err) {
	if (!client->local_state.repo ||
	    !(rc == -ENOSYS || rc == -EACCES || rc == -EPERM || rc == -ENOENT))
		return rc;
	if (err->msg[0])
		esc_report_warning("this is only this host's log: %s", err->msg);
	esc_err_clear(err);
	return 0;
}

static int print_log(void *context, struct esc_err *err) {
	struct printer *printer = context;
	if (printer->json)
		esc_out_open_list(&printer->out, "events");
	const struct esc_client *client = printer->client;
	struct esc_repository *local_state = client->local_state.repo;
	int64_t since = printer->filter.since;
	const struct esc_read_audit_args args = { .name = printer->name, .since = since };
	int rc = client->conn ? esc_audit_visit(client->conn, (struct esc_request){ .err = err },
						args, print_event, printer)
			      : 0;
	rc = ignore_refusal(client, rc, err);
	if (rc == 0 && local_state)
		rc = local_state->log->read(local_state, since, NULL, print_local_event, printer,
					    err);
	if (printer->json)
		esc_out_close_list(&printer->out);
	return rc < 0 ? rc : flush(printer);
}

static int open_local_log(struct esc_client *client, struct esc_cli *cli, struct esc_err *err) {
	bool alone = !client->conn;
	int rc = alone ? esc_settings_read(cli, &client->settings, err) : 0;
	if (rc == 0)
		rc = esc_client_find_local_state(client, err);
	if (rc == 0 && alone && !client->local_state.repo)
		return esc_fail(err, -ENOENT,
				"%s is not a service that has been mounted here; leave out --local",
				ESC_QUOTE_TEXT(client->settings.store));
	return rc;
}

/* With --local the service is not asked, so a reference has to be in full. */
static int open_logs(struct esc_client *client, struct esc_cli *cli, struct esc_name *ret,
		     struct esc_err *err) {
	struct esc_str text = esc_str_of(cli->operand_count ? cli->operands[0] : "");
	int rc = 0;
	if (!esc_cli_switch(cli, &local_flag))
		rc = cli->operand_count ? esc_reference_open_any(client, cli, ret, err)
					: esc_client_open(client, cli, err);
	else if (text.len)
		rc = esc_name_extend(
			ret, esc_str_slice(text, 0, text.len - (text.ptr[text.len - 1] == '/')),
			err);
	if (rc == 0)
		rc = open_local_log(client, cli, err);
	if (rc == 0 && client->local_state.repo)
		esc_losses_record(client->local_state.repo,
				  esc_loss_directory(&client->settings, &cli->arena));
	return rc;
}

static int audit(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	ESC_BUF(text);
	struct printer printer = {
		.client = &client, .json = cli->json, .out = { .buf = &text }, .err = err
	};
	int rc = read_filter(cli, &printer.filter, err);
	if (rc == 0)
		rc = open_logs(&client, cli, &printer.name, err);
	if (rc < 0)
		return rc;
	return cli->json ? print_log(&printer, err) : esc_page(cli, print_log, &printer, err);
}

static int count_records(struct esc_client *client, struct esc_cli *cli, uint64_t *ret,
			 struct esc_err *err) {
	int rc = esc_cli_switch(cli, &local_flag) ? 0 : esc_client_peek(client, cli, err);
	if (rc == 0)
		rc = open_local_log(client, cli, err);
	if (rc == 0 && client->conn)
		rc = ignore_refusal(
			client, ESC_CALL(client->conn, esc_verify_audit_op, NULL, ret, .err = err),
			err);
	struct esc_repository *local_state = client->local_state.repo;
	uint64_t here = 0;
	if (rc == 0 && local_state)
		rc = local_state->log->verify(local_state, &here, err);
	*ret += here;
	return rc;
}

static int verify(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	uint64_t count = 0;
	int rc = count_records(&client, cli, &count, err);
	if (rc != 0)
		return rc;
	/* An intact log must not pass for an intact store. */
	struct esc_err cause = { 0 };
	bool has_repo = client.conn && client.settings.traits.has_repo;
	if (has_repo && esc_repo_find_altered(client.repo, &cause) < 0)
		esc_report_warning("%s", cause.msg);
	if (has_repo && esc_repository_needs_upgrade(client.repo))
		esc_report_warning("%s", ESC_UPGRADE_DUE);
	if (!cli->json)
		return esc_printf(err, "The audit log is intact: %" PRIu64 " record%s.\n", count,
				  count == 1 ? "" : "s");
	ESC_BUF(text);
	struct esc_json_writer out = { .buf = &text };
	esc_out_open(&out, NULL, '{');
	esc_out_number(&out, "records", count);
	esc_out_close(&out, '}');

	return esc_print_buf(&text, err);
}

const struct esc_command esc_audit_commands[] = {
	{ .words = "audit",
	  .operands = "[REF|ORG/[PROJECT/]]",
	  .summary = "Show who opened or changed what",
	  .run = audit,
	  .flags = { &user_flag, &event_flag, &outcome_flag, &since_flag, &until_flag,
		     &esc_flag_utc, &esc_flag_output, &esc_flag_pager, &local_flag } },
	{ .words = "audit verify",
	  .summary = "Check that no record was changed or removed",
	  .run = verify,
	  .flags = { &esc_flag_output, &local_flag } },
	{ 0 },
};
