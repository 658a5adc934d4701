/* escfs upgrade. */
#include "core/repo/upgrade.h"
#include "client/cli/common/client.h"
#include "client/os/report.h"
#include "core/repo/items/pin.h"

static int upgrade(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	int rc = esc_client_peek_store(&client, cli, err);
	if (rc != 0)
		return rc;
	rc = esc_upgrade(client.repo, err);
	if (rc < 0)
		return esc_fail(
			err, rc, "%s",
			esc_repo_of(client.repo)->stage == ESC_STAGE_UNSIGNED
				? "cannot upgrade the store"
				: "the upgrade is unfinished; run it again once this is mended");
	struct esc_err failure = { 0 };
	if (esc_pin_write(esc_repo_of(client.repo), &failure) < 0)
		esc_report_warning("%s", failure.msg);
	return esc_printf(err, "The store %s has format 2.\n", rc ? "now" : "already");
}

const struct esc_command esc_upgrade_commands[] = {
	{ .words = "upgrade", .summary = "Move the store to the current format", .run = upgrade },
	{ 0 },
};
