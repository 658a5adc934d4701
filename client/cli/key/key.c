#include "client/cli/key/key.h"

#include "core/repo/upgrade.h"

int esc_key_open(struct esc_cli *cli, struct esc_client *client, struct esc_key_state *key_state,
		 struct esc_err *err) {
	int rc = esc_settings_read(cli, &client->settings, err);
	if (rc == 0 && !client->settings.traits.has_repo)
		return esc_fail(
			err, -EPERM,
			"the master key is for the owner of the store, and %s is a service; "
			"name its directory or etcd with --store",
			ESC_QUOTE_TEXT(client->settings.store));
	if (rc == 0)
		rc = esc_client_start_existing(client, &cli->arena, err);
	if (rc != 0)
		return rc;
	esc_upgrade_automatically(client->repo);
	return esc_key_state_read(key_state, client->repo, err);
}
