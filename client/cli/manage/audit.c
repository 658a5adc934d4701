/* escfs audit. */
#include "core/service/audit.h"

#include <inttypes.h>

#include "client/cli/io.h"
#include "client/cli/manage/commands.h"
#include "client/cli/reference.h"
#include "core/lang/json.h"

enum {
	PRINT_BYTES = 64 * 1024
};

struct printer {
	bool json;
	size_t count;
	struct esc_buf text;
	struct esc_err *err;
};

static void write_text_member(struct esc_buf *buf, const char *key, struct esc_str text) {
	esc_buf_printf(buf, ",\n      \"%s\": ", key);
	esc_json_write_string(buf, text);
}

static void write_number_member(struct esc_buf *buf, const char *key, uint64_t number) {
	esc_buf_printf(buf, ",\n      \"%s\": %" PRIu64, key, number);
}

static void write_json(struct esc_buf *buf, const struct esc_event *event) {
	esc_buf_puts(buf, "\n    {\n      \"time\": \"");
	esc_buf_time(buf, event->time);
	esc_buf_putc(buf, '"');
	write_text_member(buf, "event", event->kind);
	write_text_member(buf, "outcome", event->outcome);
	write_text_member(buf, "path", event->path);
	write_number_member(buf, "revision", event->revision);
	write_number_member(buf, "count", event->count);
	write_text_member(buf, "host", event->host);
	write_number_member(buf, "uid", event->uid);
	write_number_member(buf, "gid", event->gid);
	write_number_member(buf, "pid", (uint64_t)event->pid);
	write_text_member(buf, "exe", event->exe);
	if (event->detail.len)
		write_text_member(buf, "detail", event->detail);
	esc_buf_puts(buf, "\n    }");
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
	write_field(buf, " exe=", event->exe);
	if (event->detail.len)
		write_field(buf, " detail=", event->detail);
	esc_buf_putc(buf, '\n');
}

static int flush(struct printer *printer) {
	int rc = esc_print_buf(&printer->text, printer->err);
	esc_buf_done(&printer->text);
	return rc;
}

static int print_event(void *context, const struct esc_event *event) {
	struct printer *printer = context;
	if (printer->json && printer->count++)
		esc_buf_putc(&printer->text, ',');
	(printer->json ? write_json : write_line)(&printer->text, event);
	return printer->text.len < PRINT_BYTES ? 0 : flush(printer);
}

static int audit(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name = { 0 };
	int json = esc_wants_json(cli, err);
	if (json < 0)
		return json;
	int rc = cli->operand_count ? esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err)
				    : esc_client_open(&client, cli, NULL, err);
	if (rc < 0)
		return rc;

	struct printer printer = { json, .err = err };
	if (json)
		esc_buf_puts(&printer.text, "{\n  \"events\": [");
	rc = esc_audit_read(client.service, &client.caller, &name, 0, print_event, &printer, err);
	if (json)
		esc_buf_puts(&printer.text, printer.count ? "\n  ]\n}\n" : "]\n}\n");
	if (rc == 0)
		rc = flush(&printer);
	esc_buf_done(&printer.text);
	return rc;
}

const struct esc_command esc_command_audit = {
	"audit", NULL, "[REF]", "Show who opened or changed what",
	0,       1,    audit,   { &esc_flag_output },
};
