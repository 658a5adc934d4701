#include "client/cli/common/confirm.h"

#include <stdio.h>
#include <stdlib.h>

#include "client/cli/common/io.h"
#include "core/model/name.h"

const struct esc_flag_spec esc_flag_yes = { .name = "yes",
					    .letter = 'y',
					    .help = "do not ask for confirmation" };

bool esc_is_confirmed(const struct esc_cli *cli) {
	const char *skip = getenv("PULUMI_SKIP_CONFIRMATIONS");
	return esc_cli_switch(cli, &esc_flag_yes) ||
	       (skip && (strcmp(skip, "1") == 0 || esc_str_is_nocase(esc_str_of(skip), "true")));
}

int esc_confirm_removal(struct esc_cli *cli, struct esc_str what, const char *answer,
			struct esc_err *err) {
	int rc = esc_print(
		esc_arena_printf(
			&cli->arena,
			"This will permanently remove %.*s!\n"
			"Please confirm that this is what you'd like to do by typing `%s`: ",
			(int)what.len, what.ptr, answer),
		err);
	if (rc < 0)
		return rc;
	char line[sizeof(struct esc_name) + sizeof("\r\n")];
	if (!fgets(line, sizeof(line), stdin))
		return esc_fail(
			err, -ECANCELED,
			"confirmation declined; pass --yes to remove it without being asked");
	line[strcspn(line, "\r\n")] = '\0';
	return strcmp(line, answer) == 0 ? 0 : esc_fail(err, -ECANCELED, "confirmation declined");
}
