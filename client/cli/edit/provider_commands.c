/* escfs env provider: writes one call of a login provider into a definition. Commands that take a
 * secret set no limit on their operands, which keeps the parser from quoting a secret that starts
 * with a dash. */
#include <unistd.h>

#include "client/cli/edit/edit.h"
#include "core/base/utf8.h"
#include "core/lang/edit/literal.h"
#include "core/lang/parse/parse.h"
#include "core/lang/yaml/yaml_write.h"

enum {
	INPUTS_MAX = 8
};

/* One of the provider's inputs, and where on the command line it comes from. */
struct login_input {
	const char *key;
	enum input_kind {
		INPUT_TEXT,
		INPUT_SECRET, /* "-" reads standard input */
		INPUT_NUMBER,
		INPUT_LIST, /* each use of the flag */
		INPUT_TRUE,
	} kind;
	size_t operand; /* the index of a required operand; 0 if there is a flag instead */
	const struct esc_flag_spec *flag;
	bool is_required; /* the flag must be given */
	bool is_outer;    /* it goes beside the method's mapping, and not in it */
};

/* The `data` of a command's row. */
struct login_command {
	const char *cloud;  /* the call is fn::open::CLOUD-login, by default at CLOUD.login */
	const char *method; /* the key of a mapping that holds the inputs; NULL for none */
	struct login_input inputs[INPUTS_MAX];
};

enum {
	NUMBER_DIGITS_MAX = 18
};

static const struct esc_flag_spec path_flag = {
	.name = "path",
	.value = "PATH",
	.help = "where it goes; by default aws.login, azure.login or gcp.login"
};
static const struct esc_flag_spec create_flag = { .name = "create",
						  .help = "create the environment if need be" };

struct job {
	struct esc_cli *cli;
	const struct login_command *login;
	struct esc_str path;
	size_t piped;          /* how many secrets are to come from standard input */
	struct esc_str unread; /* the rest of standard input */
	const struct esc_node *call;
};

static struct esc_str input_text(const struct job *job, const struct login_input *input) {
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
	for (const struct login_input *input = job->login->inputs; input->key; input++) {
		struct esc_str text = input_text(job, input);
		if (!text.len && input->is_required)
			return esc_fail(err, ESC_USAGE, "the flag --%s is required",
					input->flag->name);
		if (!text.len && input->operand)
			return esc_fail(err, ESC_USAGE, "the operand for %s is empty", input->key);
		if (input->kind == INPUT_NUMBER && !is_number(text))
			return esc_fail(err, ESC_USAGE, "%s must be a number above zero, not an ID",
					input->key);
		job->piped += input->kind == INPUT_SECRET && esc_str_is(text, "-");
	}
	const char *usual = esc_arena_printf(&cli->arena, "%s.login", job->login->cloud).ptr;
	const char *path = esc_cli_value(cli, &path_flag, usual);
	if (!path[0])
		return esc_fail(err, ESC_USAGE, "the flag --path needs a value");
	job->path = esc_str_of(path);
	return esc_path_parse(&cli->arena, job->path, &(struct esc_path){ 0 }, err);
}

/* On a terminal, prompts for each secret. Other input is one secret, or a line for each. */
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

static int make_text(const struct job *job, const struct login_input *input, struct esc_str text,
		     const struct esc_node **ret, struct esc_err *err) {
	struct esc_arena *arena = &job->cli->arena;
	if (!esc_utf8_is_valid(text))
		return esc_fail(err, -EINVAL, "%s must be valid UTF-8", input->key);
	*ret = esc_node_scalar(arena, ESC_STRING, esc_literal_escape(arena, text));
	return 0;
}

static int make_list(const struct job *job, const struct login_input *input,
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

/* Gives NULL for an input that is left out. A secret is encrypted by the save. */
static int make_input(struct job *job, const struct login_input *input, const struct esc_node **ret,
		      struct esc_err *err) {
	struct esc_arena *arena = &job->cli->arena;
	struct esc_str text = input_text(job, input);
	int rc = 0;
	*ret = NULL;
	if (input->kind == INPUT_LIST)
		return make_list(job, input, ret, err);
	if (input->kind == INPUT_SECRET && esc_str_is(text, "-"))
		rc = read_secret(job, &text, err);
	if (input->kind == INPUT_TRUE)
		*ret = esc_node_scalar(arena, ESC_BOOL, ESC_STR("true"));
	else if (input->kind == INPUT_NUMBER)
		*ret = esc_node_scalar(arena, ESC_NUMBER, text);
	else if (rc == 0 && text.len)
		rc = make_text(job, input, text, ret, err);
	if (*ret && input->kind == INPUT_SECRET)
		*ret = esc_node_pair(arena, ESC_SECRET_KEY, *ret);
	return rc;
}

static void add_entry(struct esc_node_builder *mapping, const char *key,
		      const struct esc_node *value) {
	esc_node_builder_add(mapping, esc_node_scalar(mapping->arena, ESC_STRING, esc_str_of(key)),
			     value);
}

static int make_call(struct job *job, struct esc_err *err) {
	const struct login_command *login = job->login;
	struct esc_arena *arena = &job->cli->arena;
	struct esc_node_builder outer = { .arena = arena, .node = { .kind = ESC_OBJECT } },
				inner = outer;
	for (const struct login_input *input = login->inputs; input->key; input++) {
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
	const char *function = esc_arena_printf(arena, "fn::open::%s-login", login->cloud).ptr;
	job->call = esc_node_pair(arena, function, esc_node_builder_finish(&outer));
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

/* The `run` of every such command. */
static int write_login(struct esc_cli *cli, struct esc_err *err) {
	ESC_CLIENT(client);
	struct job job = { .cli = cli, .login = cli->command->data };
	bool may_create = esc_cli_switch(cli, &create_flag);
	struct esc_edit_step step;
	struct esc_edit_args args = { .steps = &step,
				      .count = 1,
				      .may_create = may_create,
				      .foreign = esc_cli_foreign(cli, ESC_FOREIGN_NO_SECRETS) };
	struct esc_edit_result result;
	client.may_make = may_create;
	int rc = check_usage(&job, err);
	if (rc == 0)
		rc = esc_reference_open_name(&client, cli, &args.name, err);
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
		rc = esc_printf(err, "Environment created: %s\n", args.name.text);
	return rc < 0 ? rc : esc_print(ESC_STR("Provider updated.\n"), err);
}

#define COMMON_FLAGS &path_flag, &esc_flag_allow_foreign, &create_flag

static const struct esc_flag_spec session_token = {
	.name = "session-token",
	.value = "TOKEN",
	.help = "of temporary credentials; - reads standard input"
};
static const struct esc_flag_spec duration = { .name = "duration",
					       .value = "DURATION",
					       .help = "of the session, such as 1h" };
static const struct esc_flag_spec policy = {
	.name = "policy-arn",
	.value = "ARN",
	.help = "a policy that narrows the session; repeatable",
	.repeatable = true
};
static const struct esc_flag_spec attribute = {
	.name = "subject-attribute",
	.value = "ATTRIBUTE",
	.help = "a part of the token's subject; repeatable",
	.choices = "currentEnvironment.name|rootEnvironment.name|pulumi.user.login|pulumi."
		   "organization.login",
	.repeatable = true
};
static const struct esc_flag_spec account = { .name = "service-account",
					      .value = "EMAIL",
					      .help = "the account to act as" };
static const struct esc_flag_spec lifetime = { .name = "token-lifetime",
					       .value = "DURATION",
					       .help = "of the account's token, such as 1h" };
static const struct esc_flag_spec pool = { .name = "workload-pool-id",
					   .value = "ID",
					   .help = "the workload identity pool" };
static const struct esc_flag_spec provider = { .name = "provider-id",
					       .value = "ID",
					       .help = "the pool's provider" };
static const struct esc_flag_spec region = { .name = "region",
					     .value = "REGION",
					     .help = "of the pool; by default global" };

static const struct login_command aws_static = {
	.cloud = "aws",
	.method = "static",
	.inputs = {
		{ .key = "accessKeyId", .operand = 1 },
		{ .key = "secretAccessKey", .kind = INPUT_SECRET, .operand = 2 },
		{ .key = "sessionToken", .kind = INPUT_SECRET, .flag = &session_token },
	},
};

static const struct login_command aws_oidc = {
	.cloud = "aws",
	.method = "oidc",
	.inputs = {
		{ .key = "roleArn", .operand = 1 },
		{ .key = "sessionName", .operand = 2 },
		{ .key = "duration", .flag = &duration },
		{ .key = "policyArns", .kind = INPUT_LIST, .flag = &policy },
		{ .key = "subjectAttributes", .kind = INPUT_LIST, .flag = &attribute },
	},
};

static const struct login_command azure_static = {
	.cloud = "azure",
	.inputs = {
		{ .key = "clientId", .operand = 3 },
		{ .key = "tenantId", .operand = 1 },
		{ .key = "subscriptionId", .operand = 2 },
		{ .key = "clientSecret", .kind = INPUT_SECRET, .operand = 4 },
	},
};

static const struct login_command azure_oidc = {
	.cloud = "azure",
	.inputs = {
		{ .key = "clientId", .operand = 3 },
		{ .key = "tenantId", .operand = 1 },
		{ .key = "subscriptionId", .operand = 2 },
		{ .key = "oidc", .kind = INPUT_TRUE },
		{ .key = "subjectAttributes", .kind = INPUT_LIST, .flag = &attribute },
	},
};

static const struct login_command gcp_static = {
	.cloud = "gcp",
	.method = "accessToken",
	.inputs = {
		{ .key = "project", .kind = INPUT_NUMBER, .operand = 1, .is_outer = true },
		{ .key = "accessToken", .kind = INPUT_SECRET, .operand = 2 },
		{ .key = "serviceAccount", .flag = &account },
		{ .key = "tokenLifetime", .flag = &lifetime },
	},
};

static const struct login_command gcp_oidc = {
	.cloud = "gcp",
	.method = "oidc",
	.inputs = {
		{ .key = "project", .kind = INPUT_NUMBER, .operand = 1, .is_outer = true },
		{ .key = "workloadPoolId", .flag = &pool, .is_required = true },
		{ .key = "providerId", .flag = &provider, .is_required = true },
		{ .key = "serviceAccount", .flag = &account, .is_required = true },
		{ .key = "region", .flag = &region },
		{ .key = "tokenLifetime", .flag = &lifetime },
		{ .key = "subjectAttributes", .kind = INPUT_LIST, .flag = &attribute },
	},
};

const struct esc_command esc_provider_commands[] = {
	{ .words = "env provider aws-login static",
	  .operands = "REF KEYID SECRET",
	  .summary = "Add an AWS access key; a SECRET of - is read from standard input",
	  .run = write_login,
	  .flags = { &session_token, COMMON_FLAGS },
	  .data = &aws_static,
	  .has_secret_operand = true },
	{ .words = "env provider aws-login oidc",
	  .operands = "REF ROLEARN SESSIONNAME",
	  .summary = "Add a login to an AWS role through OIDC",
	  .run = write_login,
	  .flags = { &duration, &policy, &attribute, COMMON_FLAGS },
	  .data = &aws_oidc },
	{ .words = "env provider azure-login static",
	  .operands = "REF TENANT SUBSCRIPTION CLIENT SECRET",
	  .summary = "Add an Azure client secret; a SECRET of - is read from standard input",
	  .run = write_login,
	  .flags = { COMMON_FLAGS },
	  .data = &azure_static,
	  .has_secret_operand = true },
	{ .words = "env provider azure-login oidc",
	  .operands = "REF TENANT SUBSCRIPTION CLIENT",
	  .summary = "Add a login to Azure through OIDC",
	  .run = write_login,
	  .flags = { &attribute, COMMON_FLAGS },
	  .data = &azure_oidc },
	{ .words = "env provider gcp-login static",
	  .operands = "REF PROJECTNUMBER TOKEN",
	  .summary = "Add a GCP access token; a TOKEN of - is read from standard input",
	  .run = write_login,
	  .flags = { &account, &lifetime, COMMON_FLAGS },
	  .data = &gcp_static,
	  .has_secret_operand = true },
	{ .words = "env provider gcp-login oidc",
	  .operands = "REF PROJECTNUMBER",
	  .summary = "Add a login to GCP through OIDC; it needs the first three flags",
	  .run = write_login,
	  .flags = { &pool, &provider, &account, &region, &lifetime, &attribute, COMMON_FLAGS },
	  .data = &gcp_oidc },
	{ 0 },
};
