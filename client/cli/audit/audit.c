/* escfs audit and audit verify. */

#include <inttypes.h>

#include "client/cli/audit/audit_filter.h"
#include "client/cli/common/client.h"
#include "client/cli/common/io.h"
#include "client/cli/print/stamp.h"
#include "client/os/report.h"
#include "core/lang/value/json.h"
#include "core/repo/check.h"
#include "core/service/audit/loss.h"

enum {
	PRINT_BYTES = 64 * 1024
};

static const struct esc_flag_spec local_flag = {
	.name = "local", .help = "only this host's log of its mounts of a service"
};

struct printer {
	const struct esc_client *client;
	struct esc_name name;
	struct esc_audit_filter filter;
	bool json;
	struct esc_json_writer out; /* its buffer takes lines too */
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
	if (!esc_audit_filter_passes(&printer->filter, event))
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

/* A service that keeps its log from this user does not keep this host's from them. */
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
	int json = esc_wants_json(cli, err);
	struct printer printer = {
		.client = &client, .json = json, .out = { .buf = &text }, .err = err
	};
	int rc = json < 0 ? json : esc_audit_filter_read(cli, &printer.filter, err);
	if (rc == 0)
		rc = open_logs(&client, cli, &printer.name, err);
	if (rc < 0)
		return rc;
	return json ? print_log(&printer, err) : esc_page(cli, print_log, &printer, err);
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
	int json = esc_wants_json(cli, err);
	int rc = json < 0 ? json : count_records(&client, cli, &count, err);
	if (rc != 0)
		return rc;
	/* An intact log must not pass for an intact store. */
	struct esc_err cause = { 0 };
	bool has_repo = client.conn && client.settings.traits.has_repo;
	if (has_repo && esc_repo_find_altered(client.repo, &cause) < 0)
		esc_report_warning("%s", cause.msg);
	if (has_repo && esc_repository_needs_upgrade(client.repo))
		esc_report_warning("%s", ESC_UPGRADE_DUE);
	ESC_BUF(text);
	if (json) {
		struct esc_json_writer out = { .buf = &text };
		esc_out_open(&out, NULL, '{');
		esc_out_number(&out, "records", count);
		esc_out_close(&out, '}');
	} else {
		esc_buf_printf(&text, "The audit log is intact: %" PRIu64 " record%s.\n", count,
			       count == 1 ? "" : "s");
	}
	return esc_print_buf(&text, err);
}

const struct esc_command esc_audit_commands[] = {
	{ .words = "audit",
	  .operands = "[REF|ORG/[PROJECT/]]",
	  .summary = "Show who opened or changed what",
	  .run = audit,
	  .flags = { &esc_flag_user, &esc_flag_event, &esc_flag_outcome, &esc_flag_since,
		     &esc_flag_until, &esc_flag_utc, &esc_flag_output, &esc_flag_pager, &local_flag,
		     &esc_flag_env } },
	{ .words = "audit verify",
	  .operands = "",
	  .summary = "Check that no record was changed or removed",
	  .run = verify,
	  .flags = { &esc_flag_output, &local_flag } },
	{ 0 },
};
