/* escfs apply: saves a folder of definitions, each at DIR/PROJECT/ENV.yaml. */
#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "client/cli/common/client.h"
#include "client/cli/open/open.h"
#include "core/format/diff.h"

struct reader {
	struct esc_arena *arena;
	struct esc_apply_args *args;
	struct esc_buf *warnings;
	struct esc_err *err;
};

static int ignore(const struct reader *reader, const char *path, const char *reason) {
	esc_buf_printf(reader->warnings, "warning: ignoring %s: %s\n", ESC_QUOTE_TEXT(path),
		       reason);
	return 0;
}

static int read_file(const struct reader *reader, const char *path, const char *entry,
		     struct esc_name name, mode_t mode) {
	struct esc_apply_args *args = reader->args;
	const char *dot = strrchr(entry, '.');
	struct esc_str suffix = esc_str_of(dot ? dot : "");
	bool is_yaml = esc_str_is_nocase(suffix, ".yaml") || esc_str_is_nocase(suffix, ".yml");
	if (name.level != ESC_PROJECT || !is_yaml)
		return ignore(reader, path, "a definition is at PROJECT/ENV.yaml");
	if (strchr(entry, '@'))
		return ignore(reader, path, "it stands for a pinned import, which only eval reads");
	if (!esc_str_is(suffix, ".yaml"))
		return esc_fail(reader->err, -EINVAL, "%s must end in .yaml; rename it",
				ESC_QUOTE_TEXT(path));
	if (!S_ISREG(mode))
		return esc_fail(reader->err, -EINVAL, "%s is not a regular file",
				ESC_QUOTE_TEXT(path));

	struct esc_apply_item item = { .name = name, .label = esc_str_of(path) };
	int rc = esc_name_append(&item.name, (struct esc_str){ entry, strlen(entry) - suffix.len },
				 reader->err);
	if (rc < 0)
		return esc_fail(reader->err, rc, "%s", ESC_QUOTE_TEXT(path));
	rc = esc_read_definition(path, reader->arena, &item.text, reader->err);
	if (rc == 0)
		ESC_APPEND(reader->arena, args->items, args->count, item);
	return rc;
}

static int read_directory(const struct reader *reader, const char *path,
			  const struct esc_name *name);

static int read_entry(const struct reader *reader, const char *dir, const char *entry,
		      struct esc_name name) {
	struct esc_arena *arena = reader->arena;
	const char *slash = dir[strlen(dir) - 1] == '/' ? "" : "/";
	const char *path = esc_arena_printf(arena, "%s%s%s", dir, slash, entry).ptr;
	struct stat status;
	if (arena->exhausted)
		return esc_fail_memory(reader->err);
	if (stat(path, &status) < 0)
		return esc_fail_errno(reader->err, "cannot read %s", ESC_QUOTE_TEXT(path));
	if (name.level == ESC_PROJECT || !S_ISDIR(status.st_mode))
		return read_file(reader, path, entry, name, status.st_mode);
	int rc = esc_name_append(&name, esc_str_of(entry), reader->err);
	return rc < 0 ? esc_fail(reader->err, rc, "%s", ESC_QUOTE_TEXT(path))
		      : read_directory(reader, path, &name);
}

static int read_directory(const struct reader *reader, const char *path,
			  const struct esc_name *name) {
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, alphasort), rc = 0;
	if (count < 0)
		return esc_fail_errno(reader->err, "cannot list %s", ESC_QUOTE_TEXT(path));
	for (int i = 0; i < count; i++) {
		if (rc == 0 && entries[i]->d_name[0] != '.')
			rc = read_entry(reader, path, entries[i]->d_name, *name);
		free(entries[i]);
	}
	free((void *)entries);
	return rc;
}

/* Appends the folder's definitions to args->items, sorted by name. `warnings` takes a line for each
 * entry that is ignored, except dot-files. What looks like a definition and cannot be one is an
 * error. */
static int read_folder(const char *dir, const struct esc_name *org, struct esc_arena *arena,
		       struct esc_apply_args *args, struct esc_buf *warnings, struct esc_err *err) {
	const struct reader reader = {
		.arena = arena, .args = args, .warnings = warnings, .err = err
	};
	int rc = read_directory(&reader, dir, org);
	if (rc == 0 && arena->exhausted)
		return esc_fail_memory(err);
	if (rc == 0 && !args->count)
		return esc_fail(err, -ENOENT,
				"%s holds no definition; put each at PROJECT/ENV.yaml",
				ESC_QUOTE_TEXT(dir));
	return rc;
}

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
		rc = read_folder(cli->operands[0], &org, &cli->arena, &args, &cli->diagnostics,
				 err);
	if (rc == 0)
		rc = esc_client_open(&client, cli, err);
	if (rc == 0)
		rc = ESC_CLI_CALL(cli, client.conn, esc_apply_op, &args, &result, err);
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
