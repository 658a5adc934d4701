#include "client/cli/edit/provider.h"

#include <unistd.h>

#include "client/cli/common/client.h"
#include "client/cli/common/input.h"
#include "client/cli/common/io.h"
#include "client/cli/edit/edit.h"
#include "core/base/utf8.h"
#include "core/lang/edit/literal.h"
#include "core/lang/parse/parse.h"
#include "core/lang/yaml/node.h"
#include "core/lang/yaml/yaml_write.h"

enum {
	NUMBER_DIGITS_MAX = 18
};

const struct esc_flag_spec esc_flag_login_path = {
	.name = "path",
	.value = "PATH",
	.help = "where it goes; by default aws.login, azure.login or gcp.login"
};
const struct esc_flag_spec esc_flag_login_create = { .name = "create",
						     .help = "create the environment if need be" };

struct job {
	struct esc_cli *cli;
	const struct esc_login_command *login;
	struct esc_str path;
	size_t piped;          /* how many secrets are to come from standard input */
	struct esc_str unread; /* the lines of it that are left */
	const struct esc_node *call;
};

static struct esc_str given(const struct job *job, const struct esc_login_input *input) {
	return esc_str_of(input->operand ? job->cli->operands[input->operand]
					 : esc_cli_value(job->cli, input->flag, ""));
}

static bool is_number(struct esc_str text) {
	return text.len <= NUMBER_DIGITS_MAX && text.ptr[0] != '0' &&
	       strspn(text.ptr, "0123456789") == text.len;
}

static int check_usage(struct job *job, struct esc_err *err) {
	struct esc_cli *cli = job->cli;
	size_t wanted = esc_command_arity(cli->command).min;
	if (cli->operand_count > wanted)
		return esc_fail(err, ESC_USAGE, "accepts %zu arg(s), received %zu", wanted,
				cli->operand_count);
	for (const struct esc_login_input *input = job->login->inputs; input->key; input++) {
		struct esc_str text = given(job, input);
		if (!text.len && input->is_required)
			return esc_fail(err, ESC_USAGE, "the flag --%s is required",
					input->flag->name);
		if (!text.len && input->operand)
			return esc_fail(err, ESC_USAGE, "the operand for %s is empty", input->key);
		if (input->kind == ESC_INPUT_NUMBER && !is_number(text))
			return esc_fail(err, ESC_USAGE, "%s must be a number above zero, not an ID",
					input->key);
		job->piped += input->kind == ESC_INPUT_SECRET && esc_str_is(text, "-");
	}
	const char *path = esc_cli_value(cli, &esc_flag_login_path, job->login->default_path);
	if (!path[0])
		return esc_fail(err, ESC_USAGE, "the flag --path needs a value");
	job->path = esc_str_of(path);
	return esc_path_parse(&cli->arena, job->path, &(struct esc_path){ 0 }, err);
}

/* A terminal is asked for each. Anything else holds one secret, or a line for each. */
static int read_secret(struct job *job, struct esc_str *ret, struct esc_err *err) {
	if (!job->unread.ptr) {
		int rc = esc_read_secret(&job->cli->arena, ret, err);
		if (rc < 0 || job->piped == 1 || isatty(STDIN_FILENO))
			return rc;
		job->unread = esc_str_trim(*ret);
	}
	bool has_more = esc_str_cut(job->unread, '\n', ret, &job->unread);
	*ret = esc_str_trim(*ret);
	if (!ret->len || has_more != (--job->piped > 0))
		return esc_fail(err, -EINVAL, "standard input must have a line for each -");
	return 0;
}

static int make_text(const struct job *job, const struct esc_login_input *input,
		     struct esc_str text, const struct esc_node **ret, struct esc_err *err) {
	struct esc_arena *arena = &job->cli->arena;
	if (!esc_utf8_is_valid(text))
		return esc_fail(err, -EINVAL, "%s must be valid UTF-8", input->key);
	*ret = esc_node_scalar(arena, ESC_STRING, esc_literal_escape(arena, text));
	return 0;
}

static int make_list(const struct job *job, const struct esc_login_input *input,
		     const struct esc_node **ret, struct esc_err *err) {
	struct esc_cli *cli = job->cli;
	struct esc_node_builder list = { .arena = &cli->arena, .node = { .kind = ESC_ARRAY } };
	for (size_t i = 0; i < cli->flag_count; i++) {
		if (cli->flags[i].spec != input->flag || !cli->flags[i].value[0])
			continue;
		const struct esc_node *item;
		int rc = make_text(job, input, esc_str_of(cli->flags[i].value), &item, err);
		if (rc != 0)
			return rc;
		esc_node_builder_add(&list, NULL, item);
	}
	*ret = list.last ? esc_node_builder_finish(&list) : NULL;
	return 0;
}

/* Gives NULL for an input that is left out. A secret is sealed by the save. */
static int make_input(struct job *job, const struct esc_login_input *input,
		      const struct esc_node **ret, struct esc_err *err) {
	struct esc_arena *arena = &job->cli->arena;
	struct esc_str text = given(job, input);
	int rc = 0;
	*ret = NULL;
	if (input->kind == ESC_INPUT_LIST)
		return make_list(job, input, ret, err);
	if (input->kind == ESC_INPUT_SECRET && esc_str_is(text, "-"))
		rc = read_secret(job, &text, err);
	if (input->kind == ESC_INPUT_TRUE)
		*ret = esc_node_scalar(arena, ESC_BOOL, ESC_STR("true"));
	else if (input->kind == ESC_INPUT_NUMBER)
		*ret = esc_node_scalar(arena, ESC_NUMBER, text);
	else if (rc == 0 && text.len)
		rc = make_text(job, input, text, ret, err);
	if (*ret && input->kind == ESC_INPUT_SECRET)
		*ret = esc_node_pair(arena, ESC_SECRET_KEY, *ret);
	return rc;
}

static void add_entry(struct esc_node_builder *mapping, const char *key,
		      const struct esc_node *value) {
	esc_node_builder_add(mapping, esc_node_scalar(mapping->arena, ESC_STRING, esc_str_of(key)),
			     value);
}

static int make_call(struct job *job, struct esc_err *err) {
	const struct esc_login_command *login = job->login;
	struct esc_arena *arena = &job->cli->arena;
	struct esc_node_builder outer = { .arena = arena, .node = { .kind = ESC_OBJECT } },
				inner = outer;
	for (const struct esc_login_input *input = login->inputs; input->key; input++) {
		const struct esc_node *value;
		int rc = make_input(job, input, &value, err);
		if (rc != 0)
			return rc;
		if (value)
			add_entry(login->method && !input->is_outer ? &inner : &outer, input->key,
				  value);
	}
	if (login->method)
		add_entry(&outer, login->method, esc_node_builder_finish(&inner));
	job->call = esc_node_pair(arena, login->function, esc_node_builder_finish(&outer));
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

static int make_step(struct job *job, struct esc_edit_step *ret, struct esc_err *err) {
	int rc = make_call(job, err);
	if (rc != 0)
		return rc;
	ESC_BUF(text);
	esc_write_flow(&(struct esc_node_writer){ .buf = &text, .quotes_all = true }, job->call);
	*ret = (struct esc_edit_step){ .kind = ESC_EDIT_BLOCK,
				       .path = job->path,
				       .text = esc_buf_to_arena(&text, &job->cli->arena) };
	return job->cli->arena.exhausted ? esc_fail_memory(err) : 0;
}

int esc_login_write(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct job job = { .cli = cli, .login = cli->command->data };
	bool may_create = esc_cli_switch(cli, &esc_flag_login_create);
	struct esc_edit_step step;
	struct esc_edit_args args = { .steps = &step,
				      .count = 1,
				      .may_create = may_create,
				      .foreign = esc_cli_foreign(cli, ESC_FOREIGN_NO_SECRETS) };
	struct esc_edit_result result;
	int rc = check_usage(&job, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, may_create ? ESC_TO_CREATE : ESC_TO_USE,
					     &args.name, err);
	if (rc == 0 && job.piped && !may_create) /* so that nobody types a secret in vain */
		rc = esc_client_describe(&client, &args.name, ESC_MAY_SAVE, NULL, NULL, err);
	if (rc == 0)
		rc = make_step(&job, &step, err);
	if (rc != 0)
		return rc;
	rc = esc_edit_run(&client, cli, &args, &result, err);
	if (rc < 0)
		return esc_fail(err, rc, "provider update failed");
	if (result.was_created)
		rc = esc_print(
			esc_arena_printf(&cli->arena, "Environment created: %s\n", args.name.text),
			err);
	return rc < 0 ? rc : esc_print(ESC_STR("Provider updated.\n"), err);
}
