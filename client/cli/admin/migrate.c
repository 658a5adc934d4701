/* escfs migrate. */
#include <inttypes.h>
#include <stdio.h>

#include "client/cli/common/client.h"
#include "core/service/migrate/migrate.h"

static const struct esc_flag_spec dry_run_flag = {
	.name = "dry-run", .help = "read everything and report, but write nothing"
};

static const char *const headings[ESC_MIGRATION_WARNING_KINDS] = {
	[ESC_MIGRATION_WARNING_UNCOPIED] = "Not copied",
	[ESC_MIGRATION_WARNING_LEFT_ALONE] = "Left alone",
	[ESC_MIGRATION_WARNING_LOSS] = "Copied in part",
	[ESC_MIGRATION_WARNING_PROVIDER] = "Unsupported providers and rotators",
	[ESC_MIGRATION_WARNING_BROKEN] = "Imports and errors",
	[ESC_MIGRATION_WARNING_OIDC] = "OIDC trusts",
	[ESC_MIGRATION_WARNING_ROTATION] = "Schedules and rotators",
	[ESC_MIGRATION_WARNING_ACCESS] = "Access",
};

static void show_progress(const struct esc_migration *migration, const struct esc_name *name,
			  uint32_t revision, uint32_t latest) {
	fprintf(stderr, "[%zu/%zu] %s: revision %" PRIu32 " of %" PRIu32 "\n",
		migration->position + 1, migration->count, name->text, revision, latest);
}

static int show_outcome(const struct esc_migration *migration, struct esc_err *err) {
	ESC_BUF(text);
	esc_buf_printf(&text, "%s %" PRIu64 " revision%s; %zu of %zu environments %s up to date.\n",
		       migration->is_dry ? "Would copy" : "Copied", migration->revisions,
		       migration->revisions == 1 ? "" : "s", migration->current, migration->count,
		       migration->is_dry ? "would be" : "are");
	for (enum esc_migration_warning_kind kind = 0; kind < ESC_MIGRATION_WARNING_KINDS; kind++) {
		size_t shown = 0;
		for (size_t i = 0; i < migration->warning_count; i++) {
			const struct esc_migration_warning *it = &migration->warnings[i];
			if (it->kind != kind)
				continue;
			if (!shown++)
				esc_buf_printf(&text, "\n%s:\n", headings[kind]);
			esc_buf_printf(&text, "  %s: %s\n", it->name, it->text);
		}
	}
	return esc_print_buf(&text, err);
}

/* A dry run makes no store, and takes one that is missing for empty. */
static int open_target(struct esc_client *client, struct esc_cli *cli, bool is_dry,
		       struct esc_err *err) {
	int rc = is_dry ? esc_client_peek(client, cli, err)
			: esc_client_open_store(client, cli, err);
	if (!is_dry || rc != -ENOENT)
		return rc;
	if (client->store ? esc_repo_is_new(client->store, &(struct esc_err){ 0 }) <= 0
			  : client->settings.kind != ESC_STORE_DIRECTORY)
		return rc;
	esc_err_clear(err);
	return 0;
}

static int migrate(struct esc_cli *cli, struct esc_err *err) {
	if (!cli->operands[0][0])
		return esc_fail(err, ESC_USAGE, "FROM is empty; give the address of a service");
	ESC_CLIENT(source);
	ESC_CLIENT(target);
	struct esc_migration migration = { .is_dry = esc_cli_switch(cli, &dry_run_flag),
					   .arena = &cli->arena,
					   .progress = show_progress };
	int rc = esc_name_append(&migration.org, esc_str_of(cli->operands[1]), err);
	if (rc == 0)
		rc = esc_client_need_store(cli, &target.settings, err);
	if (rc != 0)
		return rc;
	rc = esc_settings_load(cli->operands[0], &cli->arena, &source.settings, err);
	if (rc == 0)
		rc = esc_client_start_existing(&source, &cli->arena, err);
	if (rc < 0)
		return esc_fail(err, rc, "cannot use the source");
	if (strcmp(source.settings.store, target.settings.store) == 0)
		return esc_fail(
			err, -EINVAL,
			"the source is the store itself; name the one to copy into with --store");
	rc = open_target(&target, cli, migration.is_dry, err);
	if (rc < 0)
		return rc;
	migration.service = target.service;
	migration.caller = &target.caller;
	migration.providers = esc_provider_table(target.settings.providers);
	migration.from = source.conn;
	migration.address = source.settings.store;

	rc = esc_migrate(&migration, err);
	int shown = migration.count ? show_outcome(&migration, err) : 0;
	if (rc == 0 && shown == 0 && migration.current < migration.count)
		return esc_fail(err, -EIO,
				"some environments are not up to date; the list says why");
	return rc != 0 ? rc : shown;
}

const struct esc_command esc_migrate_commands[] = {
	{ .words = "migrate",
	  .operands = "FROM ORG",
	  .summary = "Copy an org out of an ESC service, with its history",
	  .run = migrate,
	  .flags = { &dry_run_flag } },
	{ 0 },
};
