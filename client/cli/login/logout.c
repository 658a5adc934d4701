/* escfs logout. */
#include "client/cli/common/client.h"
#include "client/cli/login/address.h"
#include "client/config/config_file.h"
#include "client/config/credentials.h"
#include "client/os/report.h"
#include "core/base/file.h"

#define STILL_STORED                                                                               \
	"pulumi has encrypted its credentials, so any token in them stays; run `pulumi logout`"

static const struct esc_flag_spec all_flag = { .name = "all", .help = "log out of every service" };

static bool is_store(const struct esc_config *config, const char *address) {
	struct esc_str store = esc_str_of(config->store ? config->store : "");
	return address ? esc_str_is(esc_url_without_final_slashes(store), address)
		       : esc_url_has_scheme(store);
}

/* With no address, logs out of every service. Returns 1 if there was anything to undo. */
static int forget(const char *folder, const char *address, struct esc_arena *arena,
		  bool *ret_is_encrypted, struct esc_err *err) {
	ESC_FD(lock) = esc_config_lock(folder, err);
	int removed =
		lock < 0 ? lock : esc_credentials_remove(folder, address, ret_is_encrypted, err);
	struct esc_config config;
	int rc = removed < 0 ? removed : esc_config_read(folder, arena, &config, err);
	if (rc != 0 || !is_store(&config, address))
		return rc != 0 ? rc : removed;
	const char *earlier;
	rc = esc_credentials_replaced(folder, arena, &earlier, err);
	if (rc == 0)
		rc = esc_config_set_store(
			&config, earlier && strcmp(earlier, config.store) != 0 ? earlier : NULL,
			err);
	return rc < 0 ? rc : 1;
}

static int log_out(struct esc_cli *cli, struct esc_err *err) {
	bool all = esc_cli_switch(cli, &all_flag), is_encrypted = false;
	struct esc_settings settings;
	const char *address;
	int rc = esc_address_given(cli, &address, err);
	if (rc == 0 && all && address)
		return esc_fail(err, ESC_USAGE, "give a URL or --all, not both");
	if (rc == 0)
		rc = esc_settings_read(cli, &settings, err);
	if (rc == 0 && !all && !address)
		rc = esc_address_implied(cli, &settings, &address, err);
	if (rc == 0 && address)
		rc = esc_address_check(&cli->arena, &address, err);
	if (rc == 0 && (all || address))
		rc = forget(settings.folder, address, &cli->arena, &is_encrypted, err);
	if (rc == -ENOKEY || (rc == 0 && is_encrypted)) {
		esc_err_clear(err);
		return esc_fail(err, -ENOKEY, STILL_STORED);
	}
	if (is_encrypted)
		esc_report_warning(STILL_STORED);
	if (rc < 0)
		return rc;
	if (esc_variable(ESC_TOKEN_VARIABLE))
		esc_report_warning(ESC_TOKEN_VARIABLE " is set, and is still used");
	if (!rc && !all)
		return esc_print(ESC_STR("Already logged out.\n"), err);
	return esc_printf(err, "Logged out of %s\n", address ? address : "all clouds");
}

const struct esc_command esc_logout_commands[] = {
	{ .words = "logout",
	  .operands = "[URL]",
	  .summary = "Delete the stored token of an ESC service",
	  .run = log_out,
	  .flags = { &esc_flag_cloud_url, &all_flag } },
	{ 0 },
};
