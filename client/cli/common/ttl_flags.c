#include "client/cli/common/ttl_flags.h"

#include "fs/options.h"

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
