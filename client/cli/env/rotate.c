/* escfs env rotate. */

#include <stdlib.h>

#include "client/cli/common/client.h"
#include "client/providers/rotators/role.h"
#include "core/base/utf8.h"

static const struct esc_flag_spec revoke_flag = {
	.name = "revoke", .help = "replace both credentials, so that neither old one works"
};

static const char *on_one_line(struct esc_arena *arena, struct esc_str path) {
	return esc_utf8_plain_length(path) != SIZE_MAX
		       ? path.ptr
		       : esc_arena_copy(arena, esc_str_of(ESC_QUOTE(path))).ptr;
}

static void write_revision(struct esc_buf *buf, const struct esc_rotate_result *result) {
	if (result->revision)
		esc_buf_printf(buf, "New revision '%u' was created.\n", result->revision);
}

static void write_results(struct esc_buf *buf, struct esc_cli *cli,
			  const struct esc_rotate_result *result) {
	ESC_BUF(failures);
	for (size_t i = 0; i < result->count; i++) {
		const struct esc_rotated *item = &result->items[i];
		if (!item->failure)
			continue;
		esc_buf_printf(&failures, "Path: %s, error: %s\n",
			       on_one_line(&cli->arena, item->path), item->failure);
		cli->status = EXIT_FAILURE;
	}
	esc_buf_printf(buf, "Environment '%s' rotated%s.\n", cli->operands[0],
		       failures.len ? " with errors" : "");
	write_revision(buf, result);
	if (failures.len)
		esc_buf_puts(buf, "\nFailed secrets:\n");
	esc_buf_add(buf, esc_buf_str(&failures));
}

static int rotate(struct esc_cli *cli, struct esc_err *err) {
	struct esc_rotate_args args = { .revokes = esc_cli_switch(cli, &revoke_flag) };
	struct esc_rotate_result result = { 0 };
	for (size_t i = 1; i < cli->operand_count; i++)
		ESC_APPEND(&cli->arena, args.paths.items, args.paths.count,
			   esc_str_of(cli->operands[i]));
	esc_pg_unset_variables();
	ESC_CLIENT(client);
	int rc = cli->arena.exhausted ? esc_fail_memory(err)
				      : esc_reference_open_name(&client, cli, &args.name, err);
	if (rc == 0)
		rc = ESC_CLI_CALL(cli, client.conn, esc_rotate_op, &args, &result, err);
	ESC_BUF(text);
	if (rc < 0) {
		write_revision(&text, &result);
		(void)esc_print_buf(&text, &(struct esc_err){ 0 });
		return rc;
	}
	write_results(&text, cli, &result);
	return esc_print_buf(&text, err);
}

const struct esc_command esc_rotate_commands[] = {
	{ .words = "env rotate",
	  .operands = "REF [PATH]...",
	  .summary = "Replace credentials, in a new revision",
	  .run = rotate,
	  .flags = { &revoke_flag } },
	{ 0 },
};
