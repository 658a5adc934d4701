/* What each `escfs env provider` command writes. Those that take a secret set no limit on their
 * operands, which keeps the parser from quoting a secret that starts with a dash. */
#include "client/cli/common/client.h"
#include "client/cli/edit/provider.h"

#define COMMON_FLAGS                                                                               \
	&esc_flag_login_path, &esc_flag_allow_foreign, &esc_flag_login_create, &esc_flag_env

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

static const struct esc_login_command aws_static = {
	.function = "fn::open::aws-login",
	.default_path = "aws.login",
	.method = "static",
	.inputs = {
		{ .key = "accessKeyId", .operand = 1 },
		{ .key = "secretAccessKey", .kind = ESC_INPUT_SECRET, .operand = 2 },
		{ .key = "sessionToken", .kind = ESC_INPUT_SECRET, .flag = &session_token },
	},
};

static const struct esc_login_command aws_oidc = {
	.function = "fn::open::aws-login",
	.default_path = "aws.login",
	.method = "oidc",
	.inputs = {
		{ .key = "roleArn", .operand = 1 },
		{ .key = "sessionName", .operand = 2 },
		{ .key = "duration", .flag = &duration },
		{ .key = "policyArns", .kind = ESC_INPUT_LIST, .flag = &policy },
		{ .key = "subjectAttributes", .kind = ESC_INPUT_LIST, .flag = &attribute },
	},
};

static const struct esc_login_command azure_static = {
	.function = "fn::open::azure-login",
	.default_path = "azure.login",
	.method = NULL,
	.inputs = {
		{ .key = "clientId", .operand = 3 },
		{ .key = "tenantId", .operand = 1 },
		{ .key = "subscriptionId", .operand = 2 },
		{ .key = "clientSecret", .kind = ESC_INPUT_SECRET, .operand = 4 },
	},
};

static const struct esc_login_command azure_oidc = {
	.function = "fn::open::azure-login",
	.default_path = "azure.login",
	.method = NULL,
	.inputs = {
		{ .key = "clientId", .operand = 3 },
		{ .key = "tenantId", .operand = 1 },
		{ .key = "subscriptionId", .operand = 2 },
		{ .key = "oidc", .kind = ESC_INPUT_TRUE },
		{ .key = "subjectAttributes", .kind = ESC_INPUT_LIST, .flag = &attribute },
	},
};

static const struct esc_login_command gcp_static = {
	.function = "fn::open::gcp-login",
	.default_path = "gcp.login",
	.method = "accessToken",
	.inputs = {
		{ .key = "project", .kind = ESC_INPUT_NUMBER, .operand = 1, .is_outer = true },
		{ .key = "accessToken", .kind = ESC_INPUT_SECRET, .operand = 2 },
		{ .key = "serviceAccount", .flag = &account },
		{ .key = "tokenLifetime", .flag = &lifetime },
	},
};

static const struct esc_login_command gcp_oidc = {
	.function = "fn::open::gcp-login",
	.default_path = "gcp.login",
	.method = "oidc",
	.inputs = {
		{ .key = "project", .kind = ESC_INPUT_NUMBER, .operand = 1, .is_outer = true },
		{ .key = "workloadPoolId", .flag = &pool, .is_required = true },
		{ .key = "providerId", .flag = &provider, .is_required = true },
		{ .key = "serviceAccount", .flag = &account, .is_required = true },
		{ .key = "region", .flag = &region },
		{ .key = "tokenLifetime", .flag = &lifetime },
		{ .key = "subjectAttributes", .kind = ESC_INPUT_LIST, .flag = &attribute },
	},
};

const struct esc_command esc_provider_commands[] = {
	{ .words = "env provider aws-login static",
	  .operands = "REF KEYID SECRET",
	  .summary = "Add an AWS access key; a SECRET of - is read from standard input",
	  .run = esc_login_write,
	  .flags = { &session_token, COMMON_FLAGS },
	  .data = &aws_static,
	  .has_secret_operand = true },
	{ .words = "env provider aws-login oidc",
	  .operands = "REF ROLEARN SESSIONNAME",
	  .summary = "Add a login to an AWS role through OIDC",
	  .run = esc_login_write,
	  .flags = { &duration, &policy, &attribute, COMMON_FLAGS },
	  .data = &aws_oidc },
	{ .words = "env provider azure-login static",
	  .operands = "REF TENANT SUBSCRIPTION CLIENT SECRET",
	  .summary = "Add an Azure client secret; a SECRET of - is read from standard input",
	  .run = esc_login_write,
	  .flags = { COMMON_FLAGS },
	  .data = &azure_static,
	  .has_secret_operand = true },
	{ .words = "env provider azure-login oidc",
	  .operands = "REF TENANT SUBSCRIPTION CLIENT",
	  .summary = "Add a login to Azure through OIDC",
	  .run = esc_login_write,
	  .flags = { &attribute, COMMON_FLAGS },
	  .data = &azure_oidc },
	{ .words = "env provider gcp-login static",
	  .operands = "REF PROJECTNUMBER TOKEN",
	  .summary = "Add a GCP access token; a TOKEN of - is read from standard input",
	  .run = esc_login_write,
	  .flags = { &account, &lifetime, COMMON_FLAGS },
	  .data = &gcp_static,
	  .has_secret_operand = true },
	{ .words = "env provider gcp-login oidc",
	  .operands = "REF PROJECTNUMBER",
	  .summary = "Add a login to GCP through OIDC; it needs the first three flags",
	  .run = esc_login_write,
	  .flags = { &pool, &provider, &account, &region, &lifetime, &attribute, COMMON_FLAGS },
	  .data = &gcp_oidc },
	{ 0 },
};
