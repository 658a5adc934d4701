#include "client/cli/edit/upsert.h"

static int create(const struct esc_client *client, struct esc_cli *cli, struct esc_upsert upsert,
		  struct esc_err *err) {
	struct esc_editing blank = { .text = ESC_STR(""), .arena = &cli->arena };
	int rc = upsert.editor(upsert.context, &blank, err);
	const struct esc_definition definition = { .label = esc_str_of(upsert.name->text),
						   .text = blank.text,
						   .diagnostics = &cli->diagnostics,
						   .authorship = ESC_TEXT_ASSIGNED };
	return rc < 0 ? rc : ESC_ASK(client->conn, create, upsert.name, &definition, err);
}

int esc_upsert(const struct esc_client *client, struct esc_cli *cli, struct esc_upsert upsert,
	       struct esc_err *err) {
	int rc = upsert.may_create ? create(client, cli, upsert, err) : -EEXIST;
	if (rc != -EEXIST)
		return rc < 0 ? rc : 1;
	esc_err_clear(err);
	return ESC_ASK(client->conn, edit, upsert.name, upsert.editor, upsert.context,
		       &cli->diagnostics, err);
}
