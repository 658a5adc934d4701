/* escfs apply. */
#include "client/cli/apply/folder.h"
#include "client/cli/common/client.h"
#include "client/cli/common/io.h"
#include "client/cli/open/revision.h"
#include "core/format/diff.h"

static const struct esc_flag_spec dry_run_flag = {
	.name = "dry-run", .help = "show what would change, and save nothing"
};
static const struct esc_flag_spec tag_flag = {
	.name = "tag", .value = "NAME", .help = "point this tag at each one's latest revision"
};
static const struct esc_flag_spec plaintext_flag = {
	.name = "allow-plaintext", .help = "accept secrets that are not encrypted"
};

static int write_changes(const struct esc_client *client, const struct esc_apply_item *given,
			 const struct esc_applied *item, struct esc_buf *buf, struct esc_err *err) {
	ESC_ARENA(arena);
	const struct esc_ref previous = { given->name, { item->revision - 1 } };
	struct esc_diff_side old = { .text = item->before },
			     new = { .text = item->after, .decrypted = given->text };
	int rc = esc_diff_redact(&arena, &old, &new, err);
	if (rc > 0) {
		old.decrypted = esc_decrypted_if_allowed(client, &previous, &arena);
		rc = esc_diff_redact(&arena, &old, &new, err);
	}
	if (rc < 0)
		return rc;
	const char *name = given->name.text;
	struct esc_str from = item->effect == ESC_CREATED
				      ? ESC_STR("/dev/null")
				      : esc_arena_printf(&arena, "%s@%u", name, item->revision - 1);
	struct esc_str to = esc_arena_printf(&arena, "%s@%u", name, item->revision);
	esc_diff_write(buf, (struct esc_diff_text){ from, old.result },
		       (struct esc_diff_text){ to, new.result });
	return arena.exhausted ? esc_fail_memory(err) : 0;
}

static int report(const struct esc_client *client, const struct esc_apply_args *args,
		  const struct esc_applied *results, struct esc_err *err) {
	static const char *const verbs[][2] = {
		[ESC_KEPT] = { "unchanged", "unchanged" },
		[ESC_CREATED] = { "created", "would create" },
		[ESC_UPDATED] = { "updated", "would update" },
	};
	bool dry_run = args->dry_run;
	ESC_BUF(text);
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < args->count; i++) {
		const struct esc_applied *item = &results[i];
		esc_buf_printf(&text, "%s %s@%u", verbs[item->effect][dry_run],
			       args->items[i].name.text, item->revision);
		if (item->tag_moved)
			esc_buf_printf(&text, ", %s %s", dry_run ? "would tag" : "tagged",
				       args->tag);
		esc_buf_putc(&text, '\n');
		if (dry_run && item->effect != ESC_KEPT)
			rc = write_changes(client, &args->items[i], item, &text, err);
	}
	return rc < 0 ? rc : esc_print_buf(&text, err);
}

static int apply(struct esc_cli *cli, struct esc_err *err) {
	struct esc_apply_result result;
	struct esc_apply_args args = {
		.tag = esc_cli_value(cli, &tag_flag, NULL),
		.dry_run = esc_cli_switch(cli, &dry_run_flag),
		.allow_plaintext = esc_cli_switch(cli, &plaintext_flag),
		.allow_foreign = esc_cli_switch(cli, &esc_flag_allow_foreign),
		.replaces_state = esc_cli_switch(cli, &esc_flag_replace_state),

	};
	struct esc_name org = { 0 };
	ESC_CLIENT(client);
	client.may_make = true;
	int rc = esc_name_append(&org, esc_str_of(cli->operands[1]), err);
	if (rc == 0)
		rc = esc_folder_read(cli->operands[0], &org, &cli->arena, &args, &cli->diagnostics,
				     err);
	if (rc == 0)
		rc = esc_client_open(&client, cli, err);
	if (rc == 0)
		rc = ESC_CALL(client.conn, esc_apply_op, &args, &result, .arena = &cli->arena,
			      .diagnostics = &cli->diagnostics, .err = err);
	return rc != 0 ? rc : report(&client, &args, result.items, err);
}

const struct esc_command esc_apply_commands[] = {
	{ .words = "apply",
	  .operands = "DIR ORG",
	  .summary = "Save a folder of definitions, all or none",
	  .run = apply,
	  .flags = { &dry_run_flag, &tag_flag, &plaintext_flag, &esc_flag_allow_foreign,
		     &esc_flag_replace_state } },
	{ 0 },
};
