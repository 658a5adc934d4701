/* escfs env version: revisions and their tags. */
#include <inttypes.h>

#include "client/cli/common/client.h"
#include "client/cli/print/print.h"

struct versions {
	struct esc_record record;
	struct esc_history history;
	struct esc_tag *tags; /* by name, with `latest` */
	size_t tag_count;
	size_t chosen; /* the index in the history of the reference's revision */
	struct esc_err history_damage, tag_damage;
};

/* Searches the history for the revision, since a server's revision numbers may have gaps. */
static int find_revision(struct versions *versions, const struct esc_ref *ref,
			 struct esc_err *err) {
	uint32_t revision;
	int rc = esc_record_revision(&versions->record, &ref->version, &revision, err);
	if (rc != 0)
		return rc;
	for (versions->chosen = 0; versions->chosen < versions->history.count; versions->chosen++)
		if (versions->history.items[versions->chosen].revision == revision)
			return 0;
	if (versions->history_damage.msg[0])
		return esc_fail(err, -EIO, "%s", versions->history_damage.msg);
	return esc_fail(err, -ENOENT, "%s has no revision %" PRIu32, ref->name.text, revision);
}

static int read_versions(const struct esc_client *client, const struct esc_ref *ref,
			 struct esc_arena *arena, struct versions *ret, struct esc_err *err) {
	struct esc_record *record = &ret->record;
	*ret = (struct versions){ 0 };
	struct esc_history_result read;
	int rc = ESC_CALL(client->conn, esc_history_op, &ref->name, &read, .arena = arena,
			  .err = err);
	ret->record = read.record;
	ret->history = read.history;
	if (ret->history.count)
		rc = esc_list_accept(rc, &ret->history_damage, err);
	if (rc == 0)
		rc = find_revision(ret, ref, err);
	if (rc == 0 && record->has_damaged_tag) {
		(void)esc_record_require(record, ESC_PART_TAGS, &ret->tag_damage);
		record->has_damaged_tag = false;
	}
	return rc != 0 ? rc
		       : esc_record_all_tags(record, ret->history, arena, &ret->tags,
					     &ret->tag_count, err);
}

static size_t count_tags(const struct versions *versions, uint32_t revision) {
	size_t count = 0;
	for (size_t i = 0; i < versions->tag_count; i++)
		count += versions->tags[i].revision == revision;
	return count;
}

static void write_tag_names(struct esc_buf *buf, const struct versions *versions,
			    uint32_t revision) {
	size_t left = count_tags(versions, revision);
	if (left)
		esc_buf_puts(buf, left > 1 ? " (tags: " : " (tag: ");
	for (size_t i = 0; i < versions->tag_count; i++) {
		if (versions->tags[i].revision != revision)
			continue;
		esc_buf_add(buf, versions->tags[i].name);
		esc_buf_puts(buf, --left ? ", " : ")");
	}
}

static void write_revision(struct esc_buf *buf, const struct esc_cli *cli,
			   const struct versions *versions, size_t index) {
	uint32_t revision = versions->history.items[index].revision;
	const struct esc_retraction *retraction =
		esc_record_retraction(&versions->record, revision);
	struct esc_author_stamp made = versions->history.items[index].made;
	esc_buf_printf(buf, "revision %" PRIu32 "%s", revision, retraction ? " (retracted)" : "");
	write_tag_names(buf, versions, revision);
	esc_buf_printf(buf, "\nAuthor: %s\nDate:   %s\n", ESC_WHO(made), ESC_WHEN(cli, made));
	if (!retraction)
		return;
	esc_buf_printf(buf, "\n    Retracted by %s at %s and replaced with revision %" PRIu32 ".\n",
		       ESC_WHO(retraction->made), ESC_WHEN(cli, retraction->made),
		       retraction->replacement);
	if (retraction->reason.len)
		esc_buf_printf(buf, "\n    %.*s\n", (int)retraction->reason.len,
			       retraction->reason.ptr);
}

static void out_revision(struct esc_json_writer *out, const struct versions *versions,
			 size_t index) {
	uint32_t revision = versions->history.items[index].revision;
	esc_out_open(out, NULL, '{');
	esc_out_number(out, "number", revision);
	esc_stamp_write_json(out, "created", "creator", versions->history.items[index].made);
	if (count_tags(versions, revision)) {
		esc_out_open(out, "tags", '[');
		for (size_t i = 0; i < versions->tag_count; i++)
			if (versions->tags[i].revision == revision)
				esc_out_str(out, NULL, versions->tags[i].name);
		esc_out_close(out, ']');
	} else {
		esc_out_null(out, "tags"); /* as `esc` prints a list that the service left out */
	}
	const struct esc_retraction *retraction =
		esc_record_retraction(&versions->record, revision);
	if (retraction) {
		esc_out_open(out, "retracted", '{');
		esc_out_number(out, "replacement", retraction->replacement);
		esc_stamp_write_json(out, "at", "by", retraction->made);
		if (retraction->reason.len)
			esc_out_str(out, "reason", retraction->reason);
		esc_out_close(out, '}');
	}
	esc_out_close(out, '}');
}

static void write_tag(struct esc_buf *buf, const struct esc_cli *cli, const struct esc_tag *tag) {
	esc_buf_add(buf, tag->name);
	esc_buf_printf(buf, "\nRevision %" PRIu32 "\n", tag->revision);
	esc_stamp_write(buf, cli, tag->moved);
}

static void out_tag(struct esc_json_writer *out, const struct esc_tag *tag) {
	esc_out_open(out, NULL, '{');
	esc_out_str(out, "name", tag->name);
	esc_out_number(out, "revision", tag->revision);
	esc_stamp_write_json(out, "modified", "editor", tag->moved);
	esc_out_close(out, '}');
}

static int show_version(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_ref ref;
	struct versions versions;
	int rc = esc_reference_open_version(&client, cli, &ref, err);
	if (rc == 0)
		rc = read_versions(&client, &ref, &cli->arena, &versions, err);
	if (rc != 0)
		return rc;

	ESC_BUF(text);
	const struct esc_tag *tag =
		esc_tag_among(versions.tags, versions.tag_count, esc_str_of(ref.version.tag));
	if (tag && (rc = esc_record_require(&versions.record, ESC_PART_TAGS, err)) != 0)
		return rc;
	if (tag && cli->json)
		out_tag(&(struct esc_json_writer){ .buf = &text }, tag);
	else if (tag)
		write_tag(&text, cli, tag);
	else if (cli->json)
		out_revision(&(struct esc_json_writer){ .buf = &text }, &versions, versions.chosen);
	else
		write_revision(&text, cli, &versions, versions.chosen);
	rc = esc_print_buf(&text, err);
	return tag ? rc : esc_list_conclude(rc, &versions.tag_damage, err);
}

static int show_history(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_ref ref;
	struct versions versions;
	int rc = esc_reference_open(&client, cli, &ref, err);
	if (rc == 0)
		rc = read_versions(&client, &ref, &cli->arena, &versions, err);
	if (rc != 0)
		return rc;

	ESC_BUF(text);
	const struct esc_err *damage =
		versions.history_damage.msg[0] ? &versions.history_damage : &versions.tag_damage;
	if (cli->json) {
		struct esc_json_writer out = { .buf = &text };
		esc_out_open_list(&out, "revisions");
		for (size_t index = versions.chosen + 1; index-- > 0;)
			out_revision(&out, &versions, index);
		esc_out_close_list(&out);
		return esc_list_conclude(esc_print_buf(&text, err), damage, err);
	}
	for (size_t index = versions.chosen + 1; index-- > 0;) {
		write_revision(&text, cli, &versions, index);
		esc_buf_putc(&text, '\n');
	}
	return esc_list_conclude(esc_page_buf(cli, &text, err), damage, err);
}

static int list_tags(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_ref ref = { 0 };
	struct versions versions;
	int rc = esc_reference_open_name(&client, cli, &ref.name, err);
	if (rc == 0)
		rc = read_versions(&client, &ref, &cli->arena, &versions, err);
	if (rc == 0)
		rc = esc_record_require(&versions.record, ESC_PART_TAGS, err);
	if (rc != 0)
		return rc;

	ESC_BUF(text);
	if (cli->json) {
		struct esc_json_writer out = { .buf = &text };
		esc_out_open_list(&out, "tags");
		for (size_t i = 0; i < versions.tag_count; i++)
			out_tag(&out, &versions.tags[i]);
		esc_out_close_list(&out);
		return esc_list_conclude(esc_print_buf(&text, err), &versions.tag_damage, err);
	}
	struct esc_table table = {
		.arena = &cli->arena,
		.columns = { { "NAME" }, { "REVISION", true }, { "MODIFIED" }, { "EDITOR" } }
	};
	for (size_t i = 0; i < versions.tag_count; i++) {
		const struct esc_tag *tag = &versions.tags[i];
		esc_table_add(&table, tag->name);
		esc_table_add(&table, esc_arena_printf(&cli->arena, "%" PRIu32, tag->revision));
		esc_stamp_tabulate(&table, cli, tag->moved);
	}
	esc_table_write(&text, &table);
	return esc_list_conclude(esc_page_buf(cli, &text, err), &versions.tag_damage, err);
}

static const struct esc_flag_spec before_flag = { .name = "before",
						  .value = "@VERSION",
						  .help = "retract all revisions before this one" };
static const struct esc_flag_spec replace_flag = {
	.name = "replace-with",
	.value = "@VERSION",
	.help = "where their tags go; needed if they have any"
};
static const struct esc_flag_spec reason_flag = { .name = "reason",
						  .value = "TEXT",
						  .help = "why, for the history" };

static struct esc_str without_at(const char *text) {
	return esc_str_of(text + (text[0] == '@'));
}

static int set_tag(struct esc_cli *cli, struct esc_err *err) {
	struct esc_tag_args args = { 0 };
	ESC_CLIENT(client);
	if (cli->operand_count > 1 && !without_at(cli->operands[1]).len) /* an unset variable */
		return esc_fail(err, ESC_USAGE,
				"the version is empty; give one, such as @3 or @latest");
	int rc = esc_version_parse(without_at(cli->operand_count > 1 ? cli->operands[1] : ""),
				   &args.target, err);
	if (rc == 0)
		rc = esc_reference_open(&client, cli, &args.ref, err);
	return rc < 0 ? rc : ESC_CALL(client.conn, esc_tag_op, &args, NULL, .err = err);
}

static int remove_tag(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_ref ref;
	int rc = esc_reference_open(&client, cli, &ref, err);
	return rc < 0 ? rc : ESC_CALL(client.conn, esc_untag_op, &ref, NULL, .err = err);
}

/* Returns 1 if the flag was given. Empty is not `latest` here: an unset shell variable must not
 * retract a whole history. */
static int read_version_flag(const struct esc_cli *cli, const struct esc_flag_spec *flag,
			     struct esc_version *ret, struct esc_err *err) {
	const char *text = esc_cli_value(cli, flag, NULL);
	if (!text)
		return 0;
	if (!without_at(text).len || esc_version_parse(without_at(text), ret, err) < 0)
		return esc_fail(err, ESC_USAGE, "the flag --%s needs a version, such as @3",
				flag->name);
	return 1;
}

/* Pulumi Cloud would move the tags by itself, so they are checked here too. */
static int check_and_retract(struct esc_cli *cli, const struct esc_client *client,
			     const struct esc_retract_args *args, struct esc_err *err) {
	struct esc_record record;
	int rc = esc_client_describe(client, &args->ref.name, ESC_READ, &cli->arena, &record, err);
	if (rc == 0 && !args->replacement)
		rc = esc_record_require(&record, ESC_PART_REVISIONS, err);
	if (rc == 0)
		rc = esc_retraction_check_tags(&record, args, err);
	return rc != 0 ? rc : ESC_CALL(client->conn, esc_retract_op, args, NULL, .err = err);
}

static int retract(struct esc_cli *cli, struct esc_err *err) {
	struct esc_retract_args args = { .reason = esc_cli_value(cli, &reason_flag, NULL) };
	struct esc_version replacement;
	int replace = read_version_flag(cli, &replace_flag, &replacement, err);
	int before = replace < 0 ? replace
				 : read_version_flag(cli, &before_flag, &args.ref.version, err);
	if (before < 0)
		return before;
	if (before && strpbrk(cli->operands[0], "@:"))
		return esc_fail(err, ESC_USAGE, "give either REF@VERSION or REF --before @VERSION");
	args.all_before = before;
	args.replacement = replace ? &replacement : NULL;

	ESC_CLIENT(client);
	int rc = before ? esc_reference_open_name(&client, cli, &args.ref.name, err)
			: esc_reference_open_version(&client, cli, &args.ref, err);
	return rc < 0 ? rc : check_and_retract(cli, &client, &args, err);
}

static int roll_back(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_rollback_args args = { .replaces_state =
						  esc_cli_switch(cli, &esc_flag_replace_state) };
	int rc = esc_reference_open_version(&client, cli, &args.ref, err);
	if (rc < 0)
		return rc;
	rc = ESC_CLI_CALL(cli, client.conn, esc_rollback_op, &args, NULL, err);
	return rc < 0 ? esc_fail(err, rc, "could not roll back")
		      : esc_print(ESC_STR("Environment updated.\n"), err);
}

const struct esc_command esc_version_commands[] = {
	{ .words = "env version",
	  .operands = "REF@VERSION",
	  .summary = "Show a revision or a tag",
	  .run = show_version,
	  .flags = { &esc_flag_output, &esc_flag_utc } },
	{ .words = "env version history",
	  .operands = "REF",
	  .summary = "List revisions, newest first",
	  .run = show_history,
	  .flags = { &esc_flag_output, &esc_flag_utc, &esc_flag_pager } },
	{ .words = "env version tag",
	  .operands = "REF@TAG [@VERSION]",
	  .summary = "Point a tag at a revision, by default the latest",
	  .run = set_tag,
	  .flags = { &esc_flag_utc } },
	{ .words = "env version tag ls",
	  .operands = "REF",
	  .summary = "List the tags of revisions",
	  .run = list_tags,
	  .flags = { &esc_flag_output, &esc_flag_utc, &esc_flag_pager } },
	{ .words = "env version tag rm",
	  .operands = "REF@TAG",
	  .summary = "Remove the tag of a revision",
	  .run = remove_tag },
	{ .words = "env version retract",
	  .operands = "REF@VERSION",
	  .summary = "Make a revision unreadable, for good",
	  .run = retract,
	  .flags = { &before_flag, &replace_flag, &reason_flag } },
	{ .words = "env version rollback",
	  .operands = "REF@VERSION",
	  .summary = "Save an earlier definition as a new revision",
	  .run = roll_back,
	  .flags = { &esc_flag_replace_state } },
	{ 0 },
};
