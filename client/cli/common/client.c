#include "client/cli/common/client.h"

#include "fs/options.h"

int esc_settings_read(struct esc_cli *cli, struct esc_settings *ret, struct esc_err *err) {
	const char *store = esc_cli_value(cli, &esc_flag_store, NULL);
	if (store && !store[0])
		return esc_fail(err, ESC_USAGE, "the flag --store needs a value");
	return esc_settings_load(store, &cli->arena, ret, err);
}

bool esc_cli_store_has_own_logins(struct esc_cli *cli) {
	struct esc_settings settings;
	return esc_settings_read(cli, &settings, &(struct esc_err){ 0 }) == 0 &&
	       settings.traits.has_own_logins;
}

int esc_client_need_store(struct esc_cli *cli, struct esc_settings *ret, struct esc_err *err) {
	int rc = esc_settings_read(cli, ret, err);
	if (rc == 0 && !ret->traits.has_repo)
		return esc_fail(err, -ENOTSUP,
				"`escfs %s` needs the store itself, but %s is a service; name a "
				"directory or etcd with --store",
				cli->command->words, ESC_QUOTE_TEXT(ret->store));
	return rc;
}

/* Each command has its own --dry-run, with its own help, so the flag is found by name. */
static bool is_dry_run(const struct esc_cli *cli) {
	for (size_t i = 0; i < cli->flag_count; i++)
		if (strcmp(cli->flags[i].spec->name, "dry-run") == 0)
			return esc_cli_switch(cli, cli->flags[i].spec);
	return false;
}

int esc_client_open(struct esc_client *client, struct esc_cli *cli, struct esc_err *err) {
	client->is_dry_run = is_dry_run(cli);
	int rc = esc_settings_read(cli, &client->settings, err);
	return rc != 0 ? rc : esc_client_start(client, &cli->arena, err);
}

int esc_client_open_store(struct esc_client *client, struct esc_cli *cli, struct esc_err *err) {
	client->may_make = true;
	int rc = esc_client_need_store(cli, &client->settings, err);
	return rc != 0 ? rc : esc_client_start(client, &cli->arena, err);
}

int esc_client_peek(struct esc_client *client, struct esc_cli *cli, struct esc_err *err) {
	int rc = esc_settings_read(cli, &client->settings, err);
	return rc != 0 ? rc : esc_client_start_existing(client, &cli->arena, err);
}

int esc_client_peek_store(struct esc_client *client, struct esc_cli *cli, struct esc_err *err) {
	int rc = esc_client_need_store(cli, &client->settings, err);
	return rc != 0 ? rc : esc_client_start_existing(client, &cli->arena, err);
}

int esc_ttl_flags_read(const struct esc_cli *cli, const struct esc_flag_spec *const *flags,
		       struct esc_client *client, struct esc_err *err) {
	struct esc_mount_options options = esc_mount_defaults();
	for (; *flags; flags++) {
		const char *name = (*flags)->name, *value = esc_cli_value(cli, *flags, NULL);
		if (value && !esc_mount_option_set(&options, name, value))
			return esc_fail(err, ESC_USAGE,
					"invalid --%s %s; write a duration such as 30s or 5m, or 0",
					name, ESC_QUOTE_TEXT(value));
	}
	client->leases = options.leases;
	client->offline = options.offline;
	return 0;
}

const struct esc_flag_spec esc_flag_allow_foreign = {
	.name = "allow-foreign-owner",
	.help = "accept an owner other than you, root or the owner of the store or of a trusted "
		"project"
};

enum esc_foreign esc_cli_foreign(const struct esc_cli *cli, enum esc_foreign otherwise) {
	return esc_cli_switch(cli, &esc_flag_allow_foreign) ? ESC_FOREIGN_ALLOWED : otherwise;
}
