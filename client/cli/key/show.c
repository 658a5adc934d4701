/* escfs key show. */
#include "client/cli/key/key.h"
#include "client/cli/print/print.h"

struct row {
	struct esc_str id;
	const char *state;
	size_t count;
	const struct esc_master_key *master_key; /* NULL if this host lacks it */
};

struct rows {
	struct row *items;
	size_t count;
};

/* The keys in use, from the one in force on, and then the others that this host has. */
static struct rows gather(const struct esc_key_state *key_state, struct esc_key_usages usages,
			  const struct esc_master_keyring *keyring, struct esc_arena *arena) {
	struct rows rows = { 0 };
	for (size_t i = 0; i < usages.count; i++)
		ESC_APPEND(arena, rows.items, rows.count,
			   (struct row){ .id = usages.items[i].label.id,
					 .state = i ? "previous" : "current",
					 .count = usages.items[i].count,
					 .master_key = i ? NULL : key_state->active.master_key });
	for (size_t i = 0; i < keyring->count; i++) {
		const struct esc_master_key *master_key = keyring->keys[i];
		bool is_listed = false;
		for (struct row *row = rows.items; row && row < rows.items + rows.count; row++)
			if (esc_str_is(row->id, master_key->id)) {
				is_listed = true;
				row->master_key = row->master_key ? row->master_key : master_key;
			}
		if (!is_listed)
			ESC_APPEND(arena, rows.items, rows.count,
				   (struct row){ .id = esc_str_of(master_key->id),
						 .state = "unused",
						 .master_key = master_key });
	}
	return rows;
}

static void as_json(struct esc_buf *text, struct rows rows, bool is_unfinished) {
	struct esc_json_writer out = { .buf = text };
	esc_out_open(&out, NULL, '{');
	esc_out_bool(&out, "unfinished", is_unfinished);
	esc_out_open(&out, "keys", '[');
	for (size_t i = 0; i < rows.count; i++) {
		const struct row *row = &rows.items[i];
		esc_out_open(&out, NULL, '{');
		esc_out_str(&out, "id", row->id);
		esc_out_text(&out, "state", row->state);
		esc_out_number(&out, "environments", row->count);
		if (row->master_key) {
			esc_out_text(&out, "kind", row->master_key->kind);
			esc_out_text(&out, "where", row->master_key->location);
		}
		esc_out_close(&out, '}');
	}
	esc_out_close(&out, ']');
	esc_out_close(&out, '}');
}

static void add_printable(struct esc_table *table, struct esc_str text) {
	for (size_t i = 0; i < text.len; i++)
		if (text.ptr[i] < ' ' || text.ptr[i] > '~') {
			esc_table_add(table, esc_str_of(ESC_QUOTE(text)));
			return;
		}
	esc_table_add(table, text);
}

static void as_table(struct esc_buf *text, struct rows rows, bool is_unfinished,
		     struct esc_arena *arena) {
	struct esc_table table = { .arena = arena,
				   .columns = { { "ID" },
						{ "STATE" },
						{ "ENVIRONMENTS", true },
						{ "KIND" },
						{ "WHERE" } } };
	for (size_t i = 0; i < rows.count; i++) {
		const struct row *row = &rows.items[i];
		add_printable(&table, row->id);
		esc_table_add(&table, esc_str_of(row->state));
		esc_table_add(&table, esc_arena_printf(arena, "%zu", row->count));
		esc_table_add(&table, esc_str_of(row->master_key ? row->master_key->kind : ""));
		add_printable(&table, esc_str_of(row->master_key ? row->master_key->location
								 : "not on this host"));
	}
	esc_table_write(text, &table);
	if (is_unfinished)
		esc_buf_puts(text, "A rotation is unfinished; `escfs key rotate` finishes it.\n");
}

static int show(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	ESC_KEY_STATE(key_state);
	ESC_KEY_REF(all);
	struct esc_key_usages usages;
	int rc = esc_key_open(cli, &client, &key_state, err);
	if (rc == 0)
		rc = esc_key_state_count(&key_state, &usages, err);
	if (rc == 0)
		rc = esc_master_reload(client.master, &all, err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	struct rows rows = gather(&key_state, usages, all.keyring, &cli->arena);
	if (cli->json)
		as_json(&text, rows, key_state.meta.leaving.len);
	else
		as_table(&text, rows, key_state.meta.leaving.len, &cli->arena);
	return cli->arena.exhausted ? esc_fail_memory(err) : esc_print_buf(&text, err);
}

const struct esc_command esc_key_show_commands[] = {
	{ .words = "key show",
	  .summary = "Show the master keys, and what each one wraps",
	  .run = show,
	  .flags = { &esc_flag_output } },
	{ 0 },
};
