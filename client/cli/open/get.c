/* escfs env get. */
#include "client/cli/open/open.h"
#include "core/format/lookup.h"
#include "core/format/redact.h"

static const struct esc_flag_spec value_flag = { .name = "value",
						 .value = "FORMAT",
						 .help = "only the value, as " ESC_FORMAT_NAMES,
						 .choices = ESC_FORMAT_CHOICES };
static const struct esc_flag_spec definition_flag = { .name = "definition",
						      .help = "only the definition" };

static int write_markdown(struct esc_buf *buf, struct esc_arena *arena,
			  const struct esc_output *output, const struct esc_value *value,
			  struct esc_str definition, struct esc_err *err) {
	struct esc_str json;
	struct esc_err binary = { 0 };
	int rc = esc_output_json(output, value, arena, &json, &binary);
	if (rc < 0)
		return esc_fail(err, rc, "%s, or show it with --value yaml or --value string",
				binary.msg);
	esc_markdown_section(buf, "Value", "json", json);
	esc_markdown_section(buf, "Definition", "yaml", definition);
	const struct esc_place *place = value && output->path.count ? value->place : NULL;
	if (place && place->source)
		esc_buf_printf(buf, "\n# Defined at\n- %.*s:%u:%u\n", (int)place->source->name.len,
			       place->source->name.ptr, place->begin.line, place->begin.column);
	esc_buf_putc(buf, '\n');
	return 0;
}

static int get(struct esc_cli *cli, struct esc_err *err) {
	struct esc_arena *arena = &cli->arena;
	const char *format = esc_cli_value(cli, &value_flag, NULL);
	bool text_only = esc_cli_switch(cli, &definition_flag);
	bool reveal = esc_cli_switch(cli, &esc_flag_show_secrets);
	if (format && text_only)
		return esc_fail(err, ESC_USAGE, "give --value or --definition, not both");
	struct esc_output output;
	int rc = esc_output_choose(cli, format ? format : "json",
				   cli->operand_count > 1 ? cli->operands[1] : "", &output, err);
	if (rc != 0)
		return rc;

	ESC_CLIENT(client);
	struct esc_revision_view shown = { 0 };
	bool values = format || (!text_only && !esc_path_is_in_imports(output.path));
	rc = esc_reference_open(&client, cli, &shown.ref, err);
	if (rc == 0)
		rc = esc_revision_view_read(&client, cli,
					    (struct esc_view_parts){ .definition = !format,
								     .values = values,
								     .decrypted = reveal },
					    &shown, err);
	if (rc != 0)
		return rc;

	const struct esc_value *value =
		values ? esc_value_at(arena, shown.values, output.path) : NULL;
	struct esc_str definition = shown.definition;
	if (!format && (output.path.count || !text_only))
		definition = esc_definition_at(arena, definition, output.path);
	if (output.path.count && !value && !definition.len && !arena->exhausted)
		return values ? esc_fail_missing(shown.values, output.path, err)
			      : esc_fail_undefined(arena, shown.definition, output.path, err);
	value = reveal ? value : esc_redact(arena, value);
	ESC_BUF(text);
	if (format)
		rc = esc_output_render(&output, value, &text, err);
	else if (text_only)
		esc_buf_add(&text, definition);
	else
		rc = write_markdown(&text, arena, &output, value, definition, err);
	text.failed |= arena->exhausted;
	return rc < 0 ? rc : esc_print_buf(&text, err);
}

const struct esc_command esc_get_commands[] = {
	{ .words = "env get",
	  .operands = "REF [PATH]",
	  .summary = "Show values and their definition, with secrets hidden",
	  .run = get,
	  .flags = { &value_flag, &definition_flag, &esc_flag_show_secrets } },
	{ 0 },
};
