/* escfs env set and env encrypt. */
#include "client/cli/edit/commands.h"
#include "client/cli/edit/input.h"
#include "client/cli/io.h"
#include "client/cli/reference.h"
#include "client/cli/report.h"
#include "core/lang/assign.h"
#include "core/lang/parse.h"

static const struct esc_flag_spec secret_flag = { "secret", 0, NULL,
						  "encrypt the value, exactly as it is given" };
static const struct esc_flag_spec plaintext_flag = {
	"plaintext", 0, NULL, "leave it in clear, even if it was a secret or looks like one"
};
static const struct esc_flag_spec string_flag = { "string", 0, NULL,
						  "take the value as text, not as YAML" };
static const struct esc_flag_spec file_flag = { "file", 'f', "FILE",
						"the value; - reads standard input" };

struct assignments {
	struct esc_assignment *items;
	size_t count;
	bool replaces_state;
};

static int check_usage(const struct esc_cli *cli, struct esc_err *err) {
	bool secret = esc_cli_switch(cli, &secret_flag);
	bool has_file = esc_cli_value(cli, &file_flag, NULL);
	if (secret && esc_cli_switch(cli, &plaintext_flag))
		return esc_fail(err, ESC_USAGE, "give --secret or --plaintext, not both");
	if (has_file && cli->operand_count > 2)
		return esc_fail(err, ESC_USAGE, "with -f, give one PATH and no VALUE");
	if (cli->operand_count % 2 == 0 && !(cli->operand_count == 2 && (secret || has_file)))
		return esc_fail(err, ESC_USAGE,
				"each PATH needs a VALUE; a single one may come from -f FILE or, "
				"with --secret, from a prompt");
	return 0;
}

static int read_assignments(struct esc_cli *cli, struct assignments *ret, struct esc_err *err) {
	struct esc_assignment each = { .is_string = esc_cli_switch(cli, &string_flag) };
	if (esc_cli_switch(cli, &secret_flag))
		each.secrecy = ESC_AS_SECRET;
	else if (esc_cli_switch(cli, &plaintext_flag))
		each.secrecy = ESC_AS_PLAINTEXT;
	for (size_t i = 1; i < cli->operand_count; i += 2) {
		/* Or the value, which may be a secret, would be stored as a key. */
		if (cli->operands[i][strcspn(cli->operands[i], "=\"")] == '=')
			return esc_fail(err, ESC_USAGE,
					"write PATH VALUE, with a space and no =; a key that holds "
					"= goes in [\"...\"]");
		int rc = esc_read_edit_path(cli, i, &each.path, err);
		if (rc < 0)
			return rc;
		each.value = esc_str_of(i + 1 < cli->operand_count ? cli->operands[i + 1] : "");
		ESC_APPEND(&cli->arena, ret->items, ret->count, each);
	}
	return cli->arena.exhausted || !ret->items ? esc_fail_memory(err) : 0;
}

/* It checks the rights first, so that nobody types a secret in vain. */
static int read_value(const struct esc_client *client, struct esc_cli *cli,
		      const struct esc_name *name, struct esc_str *ret, struct esc_err *err) {
	const char *path = esc_cli_value(cli, &file_flag, NULL);
	if (path)
		return esc_read_definition(path, &cli->arena, ret, err);
	int rc = ESC_ASK(client->desk, describe, name, ESC_MAY_SAVE, &cli->arena,
			 &(struct esc_record){ 0 }, err);
	return rc < 0 ? rc : esc_read_secret(&cli->arena, ret, err);
}

static int assign_all(void *context, struct esc_editing *editing, struct esc_err *err) {
	const struct assignments *all = context;
	ESC_ARENA(scratch);
	const struct esc_value *before = editing->values(editing, &scratch);
	editing->replaces_state = all->replaces_state;
	for (size_t i = 0; i < all->count; i++) {
		all->items[i].before = before;
		int rc = esc_assign(&all->items[i], editing->cipher, editing->arena, &editing->text,
				    err);
		if (rc < 0)
			return all->count > 1 ? esc_fail(err, rc, "pair %zu", i + 1) : rc;
	}
	return 0;
}

static int set(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	struct assignments all = { .replaces_state = esc_cli_switch(cli, &esc_flag_replace_state) };
	int rc = check_usage(cli, err);
	if (rc == 0)
		rc = read_assignments(cli, &all, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err);
	if (rc == 0 && cli->operand_count == 2)
		rc = read_value(&client, cli, &name, &all.items[0].value, err);
	if (rc == 0)
		rc = ESC_ASK(client.desk, edit, &name, assign_all, &all, &cli->diagnostics, err);
	for (size_t i = 0; rc == 0 && i < all.count; i++)
		if (all.items[i].warning)
			esc_report_warning("%s", all.items[i].warning);
	if (rc == 0 && all.count > 1 && esc_cli_switch(cli, &secret_flag))
		esc_report_warning("%zu secrets were set; if that was one with spaces, part of it "
				   "is now a key",
				   all.count);
	return rc;
}

static int encrypt_value(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_name name;
	struct esc_str value, sealed;
	int rc = esc_reference_open_name(&client, cli, ESC_TO_USE, &name, err);
	if (rc == 0)
		rc = read_value(&client, cli, &name, &value, err);
	if (rc == 0)
		rc = ESC_ASK(client.desk, encrypt, &name, value, &cli->arena, &sealed, err);
	if (rc != 0)
		return rc;
	/* In braces, so that it can be pasted after any key, at any indentation. */
	ESC_BUF(snippet);
	esc_buf_puts(&snippet, "{" ESC_SECRET_KEY ": {" ESC_CIPHERTEXT_KEY ": ");
	esc_buf_add(&snippet, sealed);
	esc_buf_puts(&snippet, "}}\n");
	return esc_print_buf(&snippet, err);
}

const struct esc_command esc_command_env_set = {
	"env set",
	NULL,
	"REF PATH [VALUE] [PATH VALUE]...",
	"Set values, in one new revision",
	2,
	SIZE_MAX,
	set,
	{ &secret_flag, &plaintext_flag, &string_flag, &file_flag, &esc_flag_replace_state,
	  &esc_flag_env },
};

const struct esc_command esc_command_env_encrypt = {
	"env encrypt",
	NULL,
	"REF",
	"Encrypt a secret, to paste into a definition",
	1,
	1,
	encrypt_value,
	{ &file_flag, &esc_flag_env },
};
