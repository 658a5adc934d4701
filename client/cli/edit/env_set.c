/* escfs env set and env encrypt. */
#include <unistd.h>

#include "client/cli/edit/edit.h"
#include "core/lang/parse/parse.h"
#include "core/lang/parse/secret_detect.h"

static const struct esc_flag_spec secret_flag = {
	.name = "secret", .help = "encrypt the value, exactly as it is given"
};
static const struct esc_flag_spec secret_file_flag = {
	.name = "secret-file",
	.value = "PATH=FILE",
	.help = "set a secret to a file's bytes; may be repeated",
	.repeatable = true
};
static const struct esc_flag_spec plaintext_flag = {
	.name = "plaintext", .help = "leave it in clear, even if it was a secret or looks like one"
};
static const struct esc_flag_spec string_flag = { .name = "string",
						  .help = "take the value as text, not as YAML" };
static const struct esc_flag_spec yaml_flag = { .name = "yaml",
						.help = "read the file of -f as YAML" };
static const struct esc_flag_spec file_flag = {
	.name = "file",
	.letter = 'f',
	.value = "FILE",
	.help = "the value, byte for byte; - reads standard input"
};

static int check_usage(const struct esc_cli *cli, struct esc_err *err) {
	bool secret = esc_cli_switch(cli, &secret_flag);
	bool has_file = esc_cli_value(cli, &file_flag, NULL);
	size_t words = cli->operand_count - 1;
	if (secret && esc_cli_switch(cli, &plaintext_flag))
		return esc_fail(err, ESC_USAGE, "give --secret or --plaintext, not both");
	if (esc_cli_switch(cli, &yaml_flag) && (secret || esc_cli_switch(cli, &string_flag)))
		return esc_fail(err, ESC_USAGE, "--yaml goes with neither --secret nor --string");
	if (has_file && words != 1)
		return esc_fail(err, ESC_USAGE, "with -f, give one PATH and no VALUE");
	if (secret && words > 2)
		return esc_fail(err, ESC_USAGE,
				"a secret takes one PATH and one VALUE; put a value with spaces in "
				"quotes, or set several with --secret-file PATH=FILE");
	if (!words && !esc_cli_value(cli, &secret_file_flag, NULL))
		return esc_fail(err, ESC_USAGE,
				"give a PATH and its VALUE, or --secret-file PATH=FILE");
	if (words % 2 == 1 && !(words == 1 && (secret || has_file)))
		return esc_fail(err, ESC_USAGE,
				"each PATH needs a VALUE; a single one may come from -f FILE or, "
				"with --secret, from a prompt");
	return 0;
}

static int add(struct esc_cli *cli, struct esc_str path, struct esc_edit_step step,
	       struct esc_edit_args *args, struct esc_err *err) {
	step.kind = ESC_EDIT_SET;
	step.path = path;
	step.allows_empty = esc_cli_switch(cli, &esc_flag_allow_empty);
	int rc = esc_edit_add_step(cli, args, step, err);
	return rc < 0 ? rc : esc_refuse_slashes(path, err);
}

static int add_operands(struct esc_cli *cli, struct esc_edit_args *args, struct esc_err *err) {
	struct esc_edit_step each = { .is_one_of_several = cli->operand_count > 3 };
	if (esc_cli_switch(cli, &string_flag))
		each.form = ESC_FORM_STRING;
	else if (esc_cli_switch(cli, &yaml_flag))
		each.form = ESC_FORM_YAML;
	else if (esc_cli_value(cli, &file_flag, NULL))
		each.form = ESC_FORM_BYTES;
	if (esc_cli_switch(cli, &secret_flag))
		each.secret_mode = ESC_AS_SECRET;
	else if (esc_cli_switch(cli, &plaintext_flag))
		each.secret_mode = ESC_AS_PLAINTEXT;
	int rc = 0;
	for (size_t i = 1; rc == 0 && i < cli->operand_count; i += 2) {
		struct esc_str path = esc_str_of(cli->operands[i]);
		/* Otherwise the value, which may be a secret, would be stored as a key. */
		if (esc_find_unquoted(path, '=') < path.len)
			return esc_fail(err, ESC_USAGE,
					"write PATH VALUE, with a space and no =; a key that holds "
					"= goes in [\"...\"]");
		each.text = esc_str_of(i + 1 < cli->operand_count ? cli->operands[i + 1] : "");
		rc = add(cli, path, each, args, err);
	}
	return rc;
}

static int add_secret_files(struct esc_cli *cli, struct esc_edit_args *args, struct esc_err *err) {
	bool input_is_taken =
		cli->operand_count == 2 && strcmp(esc_cli_value(cli, &file_flag, "-"), "-") == 0;
	for (size_t i = 0; i < cli->flag_count; i++) {
		if (cli->flags[i].spec != &secret_file_flag)
			continue;
		struct esc_str pair = esc_str_of(cli->flags[i].value);
		size_t equals = esc_find_unquoted(pair, '=');
		if (equals + 1 >= pair.len)
			return esc_fail(err, ESC_USAGE, "write --secret-file PATH=FILE");
		const char *file = pair.ptr + equals + 1;
		if (strcmp(file, "-") == 0 && input_is_taken)
			return esc_fail(err, ESC_USAGE,
					"only one value can come from standard input");
		input_is_taken |= strcmp(file, "-") == 0;
		struct esc_str path = esc_str_slice(pair, 0, equals);
		struct esc_edit_step secret = { .secret_mode = ESC_AS_SECRET };
		/* The file is not named, in case it is the secret itself. */
		int rc = esc_read_definition(file, &cli->arena, &secret.text,
					     &(struct esc_err){ 0 });
		if (rc < 0)
			return esc_fail(err, rc, "cannot read the file of --secret-file for %s: %s",
					ESC_QUOTE(path), strerror(-rc));
		rc = add(cli, path, secret, args, err);
		if (rc < 0)
			return rc;
	}
	return 0;
}

/* At a terminal it checks the rights first, so that nobody types a secret in vain. */
static int read_value(const struct esc_client *client, struct esc_cli *cli,
		      const struct esc_name *name, struct esc_str *ret, struct esc_err *err) {
	const char *path = esc_cli_value(cli, &file_flag, NULL);
	if (path)
		return esc_read_definition(path, &cli->arena, ret, err);
	int rc = isatty(STDIN_FILENO)
			 ? esc_client_describe(client, name, ESC_MAY_SAVE, NULL, NULL, err)
			 : 0;
	return rc < 0 ? rc : esc_read_any_secret(&cli->arena, ret, err);
}

static int set(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_edit_args args = { .replaces_state =
					      esc_cli_switch(cli, &esc_flag_replace_state),
				      .foreign = esc_cli_foreign(cli, ESC_FOREIGN_NO_SECRETS) };
	struct esc_edit_result result;
	bool reads_value = cli->operand_count == 2;
	int rc = check_usage(cli, err);
	if (rc == 0)
		rc = add_operands(cli, &args, err);
	if (rc == 0)
		rc = add_secret_files(cli, &args, err);
	if (rc == 0 && reads_value && isatty(STDIN_FILENO))
		rc = esc_reference_open_name(&client, cli, &args.name, err);
	else if (rc == 0)
		rc = esc_reference_open_unresolved(&client, cli, &args.name, &args.unless_exists,
						   err);
	struct esc_edit_step *first = args.steps; /* those of the operands come first */
	if (rc == 0 && first && reads_value)
		rc = read_value(&client, cli, &args.name, &first->text, err);
	if (rc == 0 && first && first->form == ESC_FORM_YAML && !first->text.len)
		rc = esc_fail(err, -EINVAL, "the YAML is empty, so nothing was saved");
	if (rc == 0)
		rc = esc_edit_run(&client, cli, &args, &result, err);
	if (rc == 0)
		esc_edit_report_notices(&result);
	return rc;
}

static int encrypt_value(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct esc_encrypt_args args = { 0 };
	struct esc_str sealed;
	int rc = esc_reference_open_name(&client, cli, &args.name, err);
	if (rc == 0)
		rc = read_value(&client, cli, &args.name, &args.plaintext, err);
	if (rc == 0 && !esc_cli_switch(cli, &esc_flag_allow_empty))
		rc = esc_refuse_empty_secret(args.plaintext, err);
	if (rc == 0)
		rc = ESC_CLI_CALL(cli, client.conn, esc_encrypt_op, &args, &sealed, err);
	if (rc != 0)
		return rc;
	/* In braces, so that it can be pasted after any key, at any indentation. */
	return esc_printf(err, "{" ESC_SECRET_KEY ": {" ESC_CIPHERTEXT_KEY ": %.*s}}\n",
			  (int)sealed.len, sealed.ptr);
}

const struct esc_command esc_set_commands[] = {
	{ .words = "env set",
	  .operands = "REF [PATH [VALUE]] [PATH VALUE]...",
	  .summary = "Set values, in one new revision",
	  .run = set,
	  .flags = { &secret_flag, &secret_file_flag, &plaintext_flag, &string_flag, &file_flag,
		     &yaml_flag, &esc_flag_allow_empty, &esc_flag_allow_foreign,
		     &esc_flag_replace_state } },
	{ 0 },
};

const struct esc_command esc_encrypt_commands[] = {
	{ .words = "env encrypt",
	  .operands = "REF",
	  .summary = "Encrypt a secret, to paste into a definition",
	  .run = encrypt_value,
	  .flags = { &file_flag, &esc_flag_allow_empty } },
	{ 0 },
};
