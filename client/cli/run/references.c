#include "client/cli/run/references.h"

bool esc_references_next(struct esc_cli *cli, size_t *cursor) {
	if (!esc_cli_value(cli, &esc_flag_envs, NULL))
		return (*cursor)++ == 0;
	while (*cursor < cli->flag_count) {
		const struct esc_given_flag *flag = &cli->flags[(*cursor)++];
		if (flag->spec == &esc_flag_envs) {
			cli->operands[0] = flag->value;
			return true;
		}
	}
	return false;
}
