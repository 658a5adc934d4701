/* escfs check. */
#include <inttypes.h>
#include <unistd.h>

#include "client/cli/common/client.h"
#include "client/os/report.h"
#include "core/repo/check.h"
#include "core/repo/items/pin.h"
#include "core/repo/upgrade.h"
#include "core/service/audit/audit.h"
#include "core/store/sqlite.h"

/* Setting a record aside can bring to light what belonged to it. */
enum {
	REPAIR_ROUNDS_MAX = 4
};

static const struct esc_flag_spec repair_flag = { .name = "repair",
						  .help = "set what is damaged aside" };

static const char *const problems[] = {
	[ESC_FAULT_ALTERED] = "damaged",
	[ESC_FAULT_MISSING] = "missing",
	[ESC_FAULT_OUTDATED] = "outdated",
};

struct outcome {
	struct esc_faults repaired, left;
	bool needs_upgrade;
};

/* For a remote store, only the state that this host keeps for its mounts can be checked. */
static int open_source(struct esc_cli *cli, struct esc_client *client, struct esc_repository **ret,
		       struct esc_err *err) {
	int rc = esc_settings_read(cli, &client->settings, err);
	if (rc == 0)
		rc = esc_client_find_local_state(client, err);
	*ret = client->local_state.repo;
	if (rc != 0 || *ret)
		return rc;
	rc = esc_client_peek_store(client, cli, err);
	if (rc != 0)
		return rc;
	*ret = client->repo;
	esc_upgrade_automatically(*ret);
	return 0;
}

static int find(struct esc_cli *cli, bool is_first, struct outcome *outcome, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_repository *repo = NULL;
	int rc = open_source(cli, &client, &repo, err);
	if (rc != 0)
		return rc;
	outcome->needs_upgrade = esc_repository_needs_upgrade(repo);
	struct esc_err failure = { 0 };
	if (is_first && outcome->needs_upgrade)
		esc_report_warning("%s", ESC_UPGRADE_DUE);
	else if (is_first && esc_pin_write(esc_repo_of(repo), &failure) < 0)
		esc_report_warning("%s", failure.msg);
	if (is_first && client.local_state.repo)
		esc_report_warning("%s is a service, so only this host's policy and log for it are "
				   "checked",
				   ESC_QUOTE_TEXT(client.settings.store));
	return esc_repo_check(repo, &cli->arena, &outcome->left, err);
}

static int repair(struct esc_cli *cli, struct outcome *outcome, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_repository *repo = NULL;
	int rc = open_source(cli, &client, &repo, err);
	const struct esc_caller caller = {
		.uid = geteuid(), .gid = getegid(), .pid = getpid(), .exe = client.caller.exe
	};
	struct esc_event event = esc_event_of(&caller, "repair", ESC_STR(""), 0);
	if (rc == 0)
		rc = esc_repo_repair(repo, outcome->left, &event, err);
	for (size_t i = 0; rc == 0 && i < outcome->left.count; i++)
		ESC_APPEND(&cli->arena, outcome->repaired.items, outcome->repaired.count,
			   outcome->left.items[i]);
	return rc < 0 ? esc_fail(err, rc, "cannot repair the store") : 0;
}

/* A damaged index hides items, so it is built anew before they are looked at. */
static int repair_index(struct esc_cli *cli, struct esc_err *err) {
	struct esc_settings settings;
	int rc = esc_settings_read(cli, &settings, err);
	if (rc == 0 && settings.kind == ESC_STORE_DIRECTORY)
		rc = esc_sqlite_reindex(settings.store, err);
	if (rc > 0)
		esc_report_warning("the database's index was damaged, and has been built anew");
	return ESC_MIN(rc, 0);
}

/* What a user would call the damaged item. */
static const char *noun_of(const struct esc_fault *fault, struct esc_arena *arena) {
	struct esc_str part = esc_layout_env_part(fault->key), kind, name;
	if (esc_layout_is_log(fault->key))
		return "the audit log";
	if (esc_str_starts(fault->key, ESC_RECORD_PREFIX) || fault->contents.len)
		return "the record";
	if (fault->revision)
		return esc_arena_printf(arena, "revision %" PRIu32, fault->revision).ptr;
	esc_str_cut(part.len ? part : fault->key, '/', &kind, &name);
	if (esc_str_is_among(kind, "tag note"))
		return esc_arena_printf(arena, "the %.*s %s", (int)kind.len, kind.ptr,
					ESC_QUOTE(name))
			.ptr;
	return esc_str_is(kind, "grant") ? "a grant" : "an item";
}

static const char *next_step(const struct esc_fault *fault) {
	if (esc_str_starts(fault->key, ESC_RECORD_PREFIX) && fault->owner.level != ESC_ROOT)
		return fault->owner.level == ESC_ENV
			       ? "; the environment is gone, so copy it back from a restored backup"
			       : "; only you can enter it now, so set its access again";
	if (fault->revision)
		return "; if it was the latest, roll back or save a whole definition";
	if (esc_str_starts(esc_layout_env_part(fault->key), "grant/"))
		return "; restore it with `escfs env access regrant`";
	return "";
}

static void write_lines(struct esc_buf *text, struct esc_faults faults, bool is_repaired) {
	for (size_t i = 0; i < faults.count; i++) {
		ESC_ARENA(arena);
		const struct esc_fault *fault = &faults.items[i];
		esc_buf_printf(text, "%s%s%s is %s at %s%s%s\n", fault->owner.text,
			       fault->owner.level == ESC_ROOT ? "" : ": ", noun_of(fault, &arena),
			       problems[fault->kind], ESC_QUOTE(fault->key),
			       is_repaired ? ", and was set aside" : "",
			       is_repaired ? next_step(fault) : "");
	}
}

static void write_list(struct esc_json_writer *out, const char *name, struct esc_faults faults) {
	esc_out_open(out, name, '[');
	for (size_t i = 0; i < faults.count; i++) {
		const struct esc_fault *fault = &faults.items[i];
		struct esc_quoted key = esc_quote(fault->key); /* it may not be text */
		esc_out_open(out, NULL, '{');
		esc_out_str(out, "key", (struct esc_str){ key.text + 1, strlen(key.text) - 2 });
		esc_out_text(out, "problem", problems[fault->kind]);
		esc_out_text(out, "name", fault->owner.text);
		esc_out_close(out, '}');
	}
	esc_out_close(out, ']');
}

static int show(const struct outcome *outcome, bool is_json, struct esc_err *err) {
	ESC_BUF(text);
	if (is_json) {
		struct esc_json_writer out = { .buf = &text };
		esc_out_open(&out, NULL, '{');
		write_list(&out, "damage", outcome->left);
		write_list(&out, "repaired", outcome->repaired);
		esc_out_bool(&out, "upgrade_due", outcome->needs_upgrade);
		esc_out_close(&out, '}');
		return esc_print_buf(&text, err);
	}
	write_lines(&text, outcome->repaired, true);
	write_lines(&text, outcome->left, false);
	if (!outcome->left.count)
		esc_buf_puts(&text, outcome->needs_upgrade ? "The store is sound, as far as can be "
							     "told before `escfs upgrade`.\n"
							   : "The store is sound.\n");
	return esc_print_buf(&text, err);
}

static int check(struct esc_cli *cli, struct esc_err *err) {
	bool may_repair = esc_cli_switch(cli, &repair_flag);
	struct outcome outcome = { 0 };
	int rc = may_repair ? repair_index(cli, err) : 0;
	if (rc == 0)
		rc = find(cli, true, &outcome, err);
	for (int i = 0; rc == 0 && may_repair && outcome.left.count && i < REPAIR_ROUNDS_MAX; i++) {
		rc = repair(cli, &outcome, err);
		if (rc == 0)
			rc = find(cli, false, &outcome, err);
	}
	if (rc == 0)
		rc = show(&outcome, cli->json, err);
	if (rc != 0 || !outcome.left.count)
		return rc;
	return esc_fail(err, -EIO, "the store is damaged; %s",
			may_repair ? "restore it from a backup"
				   : "`escfs check --repair` sets the damage aside");
}

const struct esc_command esc_check_commands[] = {
	{ .words = "check",
	  .summary = "Find damage in the store",
	  .run = check,
	  .flags = { &repair_flag, &esc_flag_output } },
	{ 0 },
};
