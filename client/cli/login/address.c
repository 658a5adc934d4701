#include "client/cli/login/address.h"

#include "client/config/credentials.h"
#include "client/remote/endpoint.h"
#include "core/base/utf8.h"

const struct esc_flag_spec esc_flag_cloud_url = {
	.name = "cloud-url", .letter = 'c', .value = "URL", .help = "in place of the operand"
};

int esc_address_given(struct esc_cli *cli, const char **ret, struct esc_err *err) {
	*ret = esc_cli_value(cli, &esc_flag_cloud_url, esc_cli_value(cli, &esc_flag_store, NULL));
	if (*ret && cli->operand_count)
		return esc_fail(err, ESC_USAGE,
				"give the URL as an operand or by a flag, not both");
	if (cli->operand_count)
		*ret = cli->operands[0];
	return 0;
}

int esc_address_implied(struct esc_cli *cli, const struct esc_settings *settings, const char **ret,
			struct esc_err *err) {
	*ret = esc_variable("PULUMI_BACKEND_URL");
	if (!*ret)
		*ret = esc_variable("PULUMI_API");
	if (!*ret && esc_url_has_scheme(esc_str_of(settings->store)))
		*ret = settings->store;
	return *ret ? 0 : esc_credentials_current(false, &cli->arena, ret, err);
}

int esc_address_check(struct esc_arena *arena, const char **address, struct esc_err *err) {
	struct esc_str text = esc_str_of(*address);
	if (esc_endpoint_is_socket(*address))
		return esc_fail(err, -EINVAL, "a socket knows its users, and needs no login");
	/* These messages do not quote the text, which may be a token or hold a password. */
	if (!strstr(*address, "://") || esc_utf8_plain_length(text) == SIZE_MAX)
		return esc_fail(err, -EINVAL, "the URL must be of the form https://HOST");
	if (!esc_url_has_scheme(text))
		return esc_fail(err, -EINVAL, "%s does not support Pulumi ESC",
				strpbrk(*address, "@?") ? "that URL" : *address);
	struct esc_settings settings = { 0 };
	int rc = esc_settings_choose_store(&settings, *address, arena, err);
	*address = settings.store;
	return rc;
}

const char *esc_address_label(const char *address) {
	return strcmp(address, ESC_PULUMI_CLOUD) == 0 ? "pulumi.com" : address;
}
