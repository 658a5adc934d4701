/* escfs env rm. */
#include <stdlib.h>

#include "client/cli/common/confirm.h"
#include "client/cli/common/input.h"
#include "client/cli/common/io.h"
#include "client/cli/common/reference.h"
#include "core/lang/edit/edit.h"

static int remove_env(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	int rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err);
	/* For a name that does not exist, the deletion gives the error. */
	if (rc == 0 && !esc_is_confirmed(cli))
		rc = ESC_ASK(client.conn, exists, &name, err);
	if (rc > 0)
		rc = esc_confirm_removal(
			cli, esc_arena_printf(&cli->arena, "the \"%s\" environment", name.text),
			name.text, err);
	if (rc == 0)
		rc = ESC_ASK(client.conn, remove, &name, err);
	return rc < 0 ? rc
		      : esc_print(esc_arena_printf(&cli->arena,
						   "Environment \"%s\" has been removed!\n",
						   name.text),
				  err);
}

struct removal {
	struct esc_path path;
	const char *typed;
	const struct esc_node *node; /* what the path led to before anything was removed */
};

struct removals {
	struct removal *items;
	size_t count;
	bool replaces_state;
};

/* From the end of the text to its start, so that no removal moves what a later one means. */
static int compare_removals(const void *left, const void *right) {
	const struct removal *a = left, *b = right;
	if (!a->node || !b->node)
		return !b->node - !a->node;
	uint32_t x = a->node->place.begin.byte, y = b->node->place.begin.byte;
	if (x != y)
		return x < y ? 1 : -1;
	return (a->path.count < b->path.count) - (a->path.count > b->path.count);
}

static int remove_one(struct esc_path path, struct esc_editing *editing, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_draft draft;
	int rc = esc_draft_read(&scratch, editing->text, &draft, err);
	return rc < 0 ? rc : esc_draft_remove(&draft, path, editing->arena, &editing->text, err);
}

/* Returns ESC_NO_CHANGE if there is nothing to remove. */
static int remove_all(void *context, struct esc_editing *editing, struct esc_err *err) {
	struct removals *all = context;
	editing->replaces_state = all->replaces_state;
	ESC_ARENA(scratch);
	struct esc_draft draft;
	int rc = esc_draft_read(&scratch, editing->text, &draft, err);
	if (rc < 0)
		return rc;
	for (size_t i = 0; i < all->count; i++) {
		struct removal *item = &all->items[i];
		item->node = esc_draft_find(&draft, item->path);
		/* Or `db/password` would be a missing key, and db.password would stay. */
		rc = item->node ? 0 : esc_refuse_slashes(esc_str_of(item->typed), err);
		if (rc < 0)
			return rc;
	}
	qsort(all->items, all->count, sizeof(*all->items), compare_removals);
	const struct esc_node *last = NULL;
	for (size_t i = 0; i < all->count && rc >= 0; i++) {
		if (!last || all->items[i].node != last)
			rc = remove_one(all->items[i].path, editing, err);
		last = all->items[i].node;
	}
	return rc < 0 ? rc : last ? 0 : ESC_NO_CHANGE;
}

static int remove_values(struct esc_cli *cli, struct esc_err *err) {
	struct removals all = { .items = ESC_NEW(&cli->arena, struct removal,
						 cli->operand_count - 1),
				.count = cli->operand_count - 1,
				.replaces_state = esc_cli_switch(cli, &esc_flag_replace_state) };
	if (!all.items)
		return esc_fail_memory(err);
	int rc = 0;
	for (size_t i = 0; i < all.count && rc == 0; i++) {
		all.items[i].typed = cli->operands[i + 1];
		rc = esc_read_edit_path(cli, esc_str_of(all.items[i].typed), &all.items[i].path,
					err);
	}
	ESC_CLIENT(client);
	struct esc_name name;
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err);
	if (rc == 0)
		rc = ESC_ASK(client.conn, edit, &name, remove_all, &all, &cli->diagnostics, err);
	if (rc < 0 && rc != ESC_NO_CHANGE)
		return rc;
	for (size_t i = 0; i < all.count; i++)
		if (!all.items[i].node)
			esc_buf_printf(&cli->diagnostics,
				       "warning: the definition has no %s to remove\n",
				       ESC_QUOTE_TEXT(all.items[i].typed));
	return 0;
}

static int run(struct esc_cli *cli, struct esc_err *err) {
	return cli->operand_count > 1 ? remove_values(cli, err) : remove_env(cli, err);
}

const struct esc_command esc_rm_commands[] = {
	{ .words = "env rm",
	  .operands = "REF [PATH]...",
	  .summary = "Remove values or, with no path, the whole environment",
	  .run = run,
	  .flags = { &esc_flag_yes, &esc_flag_replace_state, &esc_flag_env } },
	{ 0 },
};
