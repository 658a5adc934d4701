/* escfs env diff. */
#include "core/format/diff.h"
#include "client/cli/open/open.h"
#include "core/format/lookup.h"
#include "core/format/redact.h"

static const struct esc_flag_spec format_flag = { .name = "format",
						  .letter = 'f',
						  .value = "FORMAT",
						  .help = "only the values, as " ESC_FORMAT_NAMES,
						  .choices = ESC_FORMAT_CHOICES };
static const struct esc_flag_spec definition_flag = { .name = "definition",
						      .help = "only the definitions" };
static const struct esc_flag_spec path_flag = { .name = "path",
						.value = "PATH",
						.help = "only what is at this path" };

enum {
	OLD,
	NEW,
	SIDES
};

struct comparison {
	const struct esc_client *client;
	struct esc_arena *arena;
	struct esc_output output;
	bool reveal, markdown;
	struct esc_revision_view sides[SIDES];
	struct esc_str labels[SIDES];
};

static void write_diff(const struct comparison *comparison, const struct esc_str texts[SIDES],
		       const char *heading, struct esc_buf *buf) {
	ESC_BUF(fenced);
	esc_diff_write(comparison->markdown ? &fenced : buf,
		       (struct esc_diff_text){ comparison->labels[OLD], texts[OLD] },
		       (struct esc_diff_text){ comparison->labels[NEW], texts[NEW] });
	esc_markdown_section(buf, heading, "diff", esc_buf_str(&fenced));
	buf->failed |= fenced.failed || comparison->arena->exhausted;
}

static int render(const struct comparison *comparison, const struct esc_value *value,
		  struct esc_str *ret, struct esc_err *err) {
	if (comparison->markdown)
		return esc_output_json(&comparison->output, value, comparison->arena, ret, err);
	/* The places in `detailed` would tell the length of each secret. */
	if (value && !comparison->reveal)
		value = esc_make_copy(&(struct esc_value_builder){ .arena = comparison->arena },
				      value);
	ESC_BUF(text);
	int rc = esc_output_render(&comparison->output, value, &text, err);
	*ret = esc_buf_to_arena(&text, comparison->arena);
	return rc;
}

static int compare_values(const struct comparison *comparison, struct esc_buf *buf,
			  struct esc_err *err) {
	const struct esc_value *values[SIDES];
	struct esc_str texts[SIDES];
	for (size_t i = 0; i < SIDES; i++)
		values[i] = esc_value_at(comparison->arena, comparison->sides[i].values,
					 comparison->output.path);
	if (!comparison->reveal)
		esc_redact_pair(comparison->arena, &values[OLD], &values[NEW]);
	for (size_t i = 0; i < SIDES; i++) {
		int rc = render(comparison, values[i], &texts[i], err);
		if (rc < 0)
			return rc;
	}
	write_diff(comparison, texts, "Value", buf);
	return 0;
}

/* Decrypts only if the values do not settle which secrets changed. */
static int redact_definitions(const struct comparison *comparison,
			      struct esc_diff_side texts[SIDES], struct esc_err *err) {
	int rc = esc_diff_redact(comparison->arena, &texts[OLD], &texts[NEW], err);
	if (rc <= 0)
		return rc;
	for (size_t i = 0; i < SIDES; i++)
		texts[i].decrypted = esc_decrypted_if_allowed(
			comparison->client, &comparison->sides[i].ref, comparison->arena);
	return esc_diff_redact(comparison->arena, &texts[OLD], &texts[NEW], err);
}

static int compare_definitions(const struct comparison *comparison, struct esc_buf *buf,
			       struct esc_err *err) {
	struct esc_diff_side definitions[SIDES];
	struct esc_str texts[SIDES];
	for (size_t i = 0; i < SIDES; i++) {
		const struct esc_revision_view *side = &comparison->sides[i];
		definitions[i] = (struct esc_diff_side){ .text = side->definition,
							 .values = side->values,
							 .result = side->definition };
	}
	int rc = comparison->reveal ? 0 : redact_definitions(comparison, definitions, err);
	if (rc < 0)
		return rc;
	for (size_t i = 0; i < SIDES; i++)
		texts[i] = esc_definition_at(comparison->arena, definitions[i].result,
					     comparison->output.path);
	write_diff(comparison, texts, "Definition", buf);
	return 0;
}

/* A misspelt path would otherwise read as "nothing has changed". */
static int check_path(const struct comparison *comparison, struct esc_err *err) {
	struct esc_path path = comparison->output.path;
	for (size_t i = 0; i < SIDES; i++) {
		const struct esc_revision_view *side = &comparison->sides[i];
		if (!path.count || (side->values && esc_path_lookup(side->values, path, NULL)) ||
		    (side->definition.len &&
		     esc_definition_at(comparison->arena, side->definition, path).len))
			return 0;
	}
	const struct esc_revision_view *side = &comparison->sides[NEW];
	return side->values ? esc_fail_missing(side->values, path, err)
			    : esc_fail_undefined(comparison->arena, side->definition, path, err);
}

static int read_sides(struct comparison *comparison, struct esc_cli *cli,
		      struct esc_view_parts wanted, struct esc_err *err) {
	struct esc_revision_view *sides = comparison->sides;
	int rc = esc_reference_read(comparison->client,
				    cli->operand_count > 1 ? cli->operands[1] : "@" ESC_LATEST,
				    &sides[OLD].ref.name, &sides[NEW].ref, err);
	for (size_t i = 0; rc == 0 && i < SIDES; i++) {
		ESC_BUF(label);
		esc_buf_printf(&label, "%s@", sides[i].ref.name.text);
		esc_version_write(&label, &sides[i].ref.version);
		comparison->labels[i] = esc_buf_to_arena(&label, &cli->arena);
		rc = esc_revision_view_read(comparison->client, cli, wanted, &sides[i], err);
	}
	return rc;
}

static int diff(struct esc_cli *cli, struct esc_err *err) {
	const char *format = esc_cli_value(cli, &format_flag, NULL);
	bool text_only = esc_cli_switch(cli, &definition_flag);
	if (format && text_only)
		return esc_fail(err, ESC_USAGE, "give --format or --definition, not both");
	ESC_CLIENT(client);
	struct comparison comparison = { .client = &client,
					 .arena = &cli->arena,
					 .reveal = esc_cli_switch(cli, &esc_flag_show_secrets),
					 .markdown = !format && !text_only };
	struct esc_view_parts wanted = { .definition = !format,
					 .values = !text_only,
					 .decrypted = comparison.reveal };
	int rc = esc_output_choose(cli, format ? format : "json",
				   esc_cli_value(cli, &path_flag, ""), &comparison.output, err);
	if (rc == 0)
		rc = esc_reference_open(&client, cli, &comparison.sides[OLD].ref, err);
	if (rc == 0)
		rc = read_sides(&comparison, cli, wanted, err);
	if (rc == 0)
		rc = check_path(&comparison, err);
	comparison.output.is_for_diff = true;
	ESC_BUF(text);
	if (rc == 0 && wanted.values)
		rc = compare_values(&comparison, &text, err);
	if (rc == 0 && wanted.definition)
		rc = compare_definitions(&comparison, &text, err);
	return rc != 0 ? rc : esc_print_buf(&text, err);
}

const struct esc_command esc_diff_commands[] = {
	{ .words = "env diff",
	  .operands = "REF [REF2|@VERSION]",
	  .summary = "Compare two revisions or environments",
	  .run = diff,
	  .flags = { &format_flag, &definition_flag, &path_flag, &esc_flag_show_secrets } },
	{ 0 },
};
