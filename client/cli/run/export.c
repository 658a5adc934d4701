/* escfs export. */
#include <unistd.h>

#include "client/cli/run/run.h"
#include "client/export/export_dir.h"
#include "client/os/report.h"
#include "core/format/variables.h"
#include "core/model/user.h"

static const struct esc_flag_spec watch_flag = {
	.name = "watch", .help = "stay, and keep the directory up to date"
};
static const struct esc_flag_spec links_flag = {
	.name = "links",
	.help = "keep DIR itself, for bind mounts, and swap a link in it; --watch does too"
};
static const struct esc_flag_spec uid_flag = { .name = "uid",
					       .value = "USER",
					       .help = "give the files to this user" };
static const struct esc_flag_spec gid_flag = { .name = "gid",
					       .value = "GROUP",
					       .help = "and to this group" };

static int read_account(const struct esc_cli *cli, const struct esc_flag_spec *flag,
			enum esc_account_kind kind, uint32_t *id, struct esc_err *err) {
	const char *given = esc_cli_value(cli, flag, NULL);
	return given && esc_account_find(kind, esc_str_of(given), id, err) < 0
		       ? esc_fail(err, ESC_USAGE, "invalid --%s", flag->name)
		       : 0;
}

/* envdir and similar tools turn the files into variables, so the rules for variables apply. */
static int put(struct esc_export_dir *dir, const struct esc_value *root, struct esc_err *err) {
	int rc = esc_variables_check_root(root, err);
	return rc < 0 ? rc : esc_export_dir_put(dir, root, err);
}

static void export_update(struct esc_export_dir *dir, struct esc_env_watch *watch) {
	const struct esc_update *update = &watch->update;
	struct esc_err err = { 0 };
	if (put(dir, update->root, &err) < 0) {
		if (update->turn != ESC_RENEWED)
			esc_export_dir_clear(dir);
		esc_env_watch_retry(watch, &err);
	} else if (update->turn == ESC_EXPIRED) {
		esc_report_warning("a result has expired or been refused; %s lacks what rests on "
				   "it until it is renewed",
				   ESC_QUOTE_TEXT(dir->path));
	} else if (update->turn == ESC_WITHDRAWN) {
		esc_report_warning("%s is empty until the values can be read again",
				   ESC_QUOTE_TEXT(dir->path));
	}
}

static int export(struct esc_cli *cli, struct esc_err *err) {
	static const struct esc_flag_spec *const for_watching[] = { &esc_flag_ttl, &esc_flag_stale,
								    NULL };
	bool watches = esc_cli_switch(cli, &watch_flag);
	ESC_EXPORT_DIR(dir);
	ESC_ENV_WATCH(watch);
	dir.path = cli->operands[1];
	dir.owner = (struct esc_owner){ .uid = geteuid(), .gid = getegid() };
	dir.keeps_mode = esc_cli_switch(cli, &links_flag);
	/* A bind mount of DIR would stay with the first values if DIR were replaced. */
	dir.has_links = dir.keeps_mode || watches;
	int rc = watches ? 0 : esc_refuse_unwatched(cli, for_watching, err);
	if (rc == 0)
		rc = read_account(cli, &uid_flag, ESC_USER, &dir.owner.uid, err);
	if (rc == 0)
		rc = read_account(cli, &gid_flag, ESC_GROUP, &dir.owner.gid, err);
	if (rc == 0)
		rc = esc_export_dir_open(&dir, err);
	if (rc == 0)
		rc = esc_env_watch_open(&watch, cli, err);
	if (rc != 0)
		return rc;
	/* Neither an odd umask nor a closed log pipe may stop the export. */
	umask(S_IRWXG | S_IRWXO);
	(void)signal(SIGPIPE, SIG_IGN);
	rc = put(&dir, watch.update.root, err);
	while (rc == 0 && watches && esc_env_watch_wait(&watch)) {
		esc_env_watch_step(&watch);
		if (watch.update.turn != ESC_UNCHANGED)
			export_update(&dir, &watch);
	}
	return rc;
}

const struct esc_command esc_export_commands[] = {
	{ .words = "export",
	  .operands = "REF DIR",
	  .summary = "Write an environment's values as files to a tmpfs",
	  .run = export,
	  .flags = { &watch_flag, &links_flag, &uid_flag, &gid_flag, &esc_flag_ttl,
		     &esc_flag_stale } },
	{ 0 },
};
