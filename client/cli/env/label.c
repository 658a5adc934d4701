/* escfs env tag: the labels on a whole environment. */
#include <stdlib.h>
#include <strings.h>

#include "client/cli/common/client.h"
#include "client/cli/print/print.h"

static void write_label(struct esc_buf *buf, const struct esc_cli *cli,
			const struct esc_label *label) {
	esc_buf_printf(buf, "Name: %.*s\nValue: %.*s\n", (int)label->name.len, label->name.ptr,
		       (int)label->value.len, label->value.ptr);
	esc_stamp_write(buf, cli, label->set);
}

static void out_label(struct esc_json_writer *out, const struct esc_label *label) {
	esc_out_open(out, NULL, '{');
	esc_out_str(out, "name", label->name);
	esc_out_str(out, "value", label->value);
	esc_stamp_write_json(out, "modified", "editor", label->set);
	esc_out_close(out, '}');
}

/* Makes the edit, if there is one, and reads the record. */
static int edit_and_read(struct esc_cli *cli, struct esc_label_args *edit, struct esc_record *ret,
			 struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	int rc = esc_reference_open_name(&client, cli, &name, err);
	if (rc == 0 && edit) {
		edit->name = name;
		rc = ESC_CALL(client.conn, esc_label_op, edit, NULL, .err = err);
	}
	if (rc == 0)
		rc = esc_client_describe(&client, &name, ESC_READ, &cli->arena, ret, err);
	return rc != 0 ? rc : esc_record_require(ret, ESC_PART_LABELS, err);
}

static int show(struct esc_cli *cli, struct esc_label_args *edit, const char *name,
		struct esc_err *err) {
	struct esc_record record;
	struct esc_label *label;
	int rc = edit_and_read(cli, edit, &record, err);
	if (rc == 0)
		rc = esc_label_find(&record, name, &label, err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	if (cli->json)
		out_label(&(struct esc_json_writer){ .buf = &text }, label);
	else
		write_label(&text, cli, label);
	return esc_print_buf(&text, err);
}

static int set(struct esc_cli *cli, struct esc_err *err) {
	struct esc_label_args edit = { .to = cli->operands[1], .value = cli->operands[2] };
	return show(cli, &edit, edit.to, err);
}

static int get(struct esc_cli *cli, struct esc_err *err) {
	return show(cli, NULL, cli->operands[1], err);
}

static int move(struct esc_cli *cli, struct esc_err *err) {
	struct esc_label_args edit = { .from = cli->operands[1], .to = cli->operands[2] };
	return show(cli, &edit, edit.to, err);
}

static int remove_label(struct esc_cli *cli, struct esc_err *err) {
	struct esc_label_args edit = { .from = cli->operands[1] };
	struct esc_record record;
	int rc = edit_and_read(cli, &edit, &record, err);
	return rc < 0 ? rc
		      : esc_printf(err, "Successfully deleted environment tag: %s\n", edit.from);
}

static int compare_nocase(const void *left, const void *right) {
	struct esc_str a = ((const struct esc_label *)left)->name,
		       b = ((const struct esc_label *)right)->name;
	int order = strncasecmp(a.ptr, b.ptr, ESC_MIN(a.len, b.len));
	order = order ? order : (a.len > b.len) - (a.len < b.len);
	return order ? order : esc_str_cmp(a, b);
}

static int list(struct esc_cli *cli, struct esc_err *err) {
	struct esc_record record;
	int rc = edit_and_read(cli, NULL, &record, err);
	if (rc != 0)
		return rc;
	if (record.label_count)
		qsort(record.labels, record.label_count, sizeof(*record.labels), compare_nocase);

	ESC_BUF(text);
	if (cli->json) {
		struct esc_json_writer out = { .buf = &text };
		esc_out_open_list(&out, "tags");
		for (size_t i = 0; i < record.label_count; i++)
			out_label(&out, &record.labels[i]);
		esc_out_close_list(&out);
		return esc_print_buf(&text, err);
	}
	for (size_t i = 0; i < record.label_count; i++)
		write_label(&text, cli, &record.labels[i]);
	return esc_page_buf(cli, &text, err);
}

const struct esc_command esc_label_commands[] = {
	{ .words = "env tag",
	  .operands = "REF NAME VALUE",
	  .summary = "Set a tag on a whole environment",
	  .run = set,
	  .flags = { &esc_flag_utc } },
	{ .words = "env tag get",
	  .operands = "REF NAME",
	  .summary = "Show an environment tag",
	  .run = get,
	  .flags = { &esc_flag_output, &esc_flag_utc } },
	{ .words = "env tag ls",
	  .operands = "REF",
	  .summary = "List environment tags",
	  .run = list,
	  .flags = { &esc_flag_output, &esc_flag_utc, &esc_flag_pager } },
	{ .words = "env tag mv",
	  .operands = "REF NAME NEW",
	  .summary = "Rename an environment tag",
	  .run = move,
	  .flags = { &esc_flag_utc } },
	{ .words = "env tag rm",
	  .operands = "REF NAME",
	  .summary = "Remove an environment tag",
	  .run = remove_label },
	{ 0 },
};
