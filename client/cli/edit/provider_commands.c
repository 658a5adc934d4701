/* What each `escfs env provider` command writes. Those that take a secret set no limit on their
 * operands, which keeps the parser from quoting a secret that starts with a dash. */
#include "client/cli/commands.h"
#include "client/cli/common/foreign_flag.h"

#define COMMON_FLAGS                                                                               \
	&esc_flag_login_path, &esc_flag_allow_foreign, &esc_flag_login_create, &esc_flag_env

static const struct esc_flag_spec session_token = {
	"session-token", 0, "TOKEN", "of temporary credentials; - reads standard input"
};
static const struct esc_flag_spec duration = { "duration", 0, "DURATION",
					       "of the session, such as 1h" };
static const struct esc_flag_spec policy = { "policy-arn", 0, "ARN",
					     "a policy that narrows the session; repeatable",
					     .repeatable = true };
static const struct esc_flag_spec attribute = {
	"subject-attribute",
	0,
	"ATTRIBUTE",
	"a part of the token's subject; repeatable",
	"currentEnvironment.name|rootEnvironment.name|pulumi.user.login|pulumi.organization.login",
	.repeatable = true
};
static const struct esc_flag_spec account = { "service-account", 0, "EMAIL",
					      "the account to act as" };
static const struct esc_flag_spec lifetime = { "token-lifetime", 0, "DURATION",
					       "of the account's token, such as 1h" };
static const struct esc_flag_spec pool = { "workload-pool-id", 0, "ID",
					   "the workload identity pool" };
static const struct esc_flag_spec provider = { "provider-id", 0, "ID", "the pool's provider" };
static const struct esc_flag_spec region = { "region", 0, "REGION",
					     "of the pool; by default global" };

const struct esc_login_command esc_command_aws_static = {
	{ "env provider aws-login static",
	  NULL,
	  "REF KEYID SECRET",
	  "Add an AWS access key; a SECRET of - is read from standard input",
	  3,
	  SIZE_MAX,
	  esc_login_write,
	  { &session_token, COMMON_FLAGS } },
	"fn::open::aws-login",
	"aws.login",
	"static",
	{
		{ "accessKeyId", .operand = 1 },
		{ "secretAccessKey", ESC_INPUT_SECRET, .operand = 2 },
		{ "sessionToken", ESC_INPUT_SECRET, .flag = &session_token },
	},
};

const struct esc_login_command esc_command_aws_oidc = {
	{ "env provider aws-login oidc",
	  NULL,
	  "REF ROLEARN SESSIONNAME",
	  "Add a login to an AWS role through OIDC",
	  3,
	  3,
	  esc_login_write,
	  { &duration, &policy, &attribute, COMMON_FLAGS } },
	"fn::open::aws-login",
	"aws.login",
	"oidc",
	{
		{ "roleArn", .operand = 1 },
		{ "sessionName", .operand = 2 },
		{ "duration", .flag = &duration },
		{ "policyArns", ESC_INPUT_LIST, .flag = &policy },
		{ "subjectAttributes", ESC_INPUT_LIST, .flag = &attribute },
	},
};

const struct esc_login_command esc_command_azure_static = {
	{ "env provider azure-login static",
	  NULL,
	  "REF TENANT SUBSCRIPTION CLIENT SECRET",
	  "Add an Azure client secret; a SECRET of - is read from standard input",
	  5,
	  SIZE_MAX,
	  esc_login_write,
	  { COMMON_FLAGS } },
	"fn::open::azure-login",
	"azure.login",
	NULL,
	{
		{ "clientId", .operand = 3 },
		{ "tenantId", .operand = 1 },
		{ "subscriptionId", .operand = 2 },
		{ "clientSecret", ESC_INPUT_SECRET, .operand = 4 },
	},
};

const struct esc_login_command esc_command_azure_oidc = {
	{ "env provider azure-login oidc",
	  NULL,
	  "REF TENANT SUBSCRIPTION CLIENT",
	  "Add a login to Azure through OIDC",
	  4,
	  4,
	  esc_login_write,
	  { &attribute, COMMON_FLAGS } },
	"fn::open::azure-login",
	"azure.login",
	NULL,
	{
		{ "clientId", .operand = 3 },
		{ "tenantId", .operand = 1 },
		{ "subscriptionId", .operand = 2 },
		{ "oidc", ESC_INPUT_TRUE },
		{ "subjectAttributes", ESC_INPUT_LIST, .flag = &attribute },
	},
};

const struct esc_login_command esc_command_gcp_static = {
	{ "env provider gcp-login static",
	  NULL,
	  "REF PROJECTNUMBER TOKEN",
	  "Add a GCP access token; a TOKEN of - is read from standard input",
	  3,
	  SIZE_MAX,
	  esc_login_write,
	  { &account, &lifetime, COMMON_FLAGS } },
	"fn::open::gcp-login",
	"gcp.login",
	"accessToken",
	{
		{ "project", ESC_INPUT_NUMBER, .operand = 1, .is_outer = true },
		{ "accessToken", ESC_INPUT_SECRET, .operand = 2 },
		{ "serviceAccount", .flag = &account },
		{ "tokenLifetime", .flag = &lifetime },
	},
};

const struct esc_login_command esc_command_gcp_oidc = {
	{ "env provider gcp-login oidc",
	  NULL,
	  "REF PROJECTNUMBER",
	  "Add a login to GCP through OIDC; it needs the first three flags",
	  2,
	  2,
	  esc_login_write,
	  { &pool, &provider, &account, &region, &lifetime, &attribute, COMMON_FLAGS } },
	"fn::open::gcp-login",
	"gcp.login",
	"oidc",
	{
		{ "project", ESC_INPUT_NUMBER, .operand = 1, .is_outer = true },
		{ "workloadPoolId", .flag = &pool, .is_required = true },
		{ "providerId", .flag = &provider, .is_required = true },
		{ "serviceAccount", .flag = &account, .is_required = true },
		{ "region", .flag = &region },
		{ "tokenLifetime", .flag = &lifetime },
		{ "subjectAttributes", ESC_INPUT_LIST, .flag = &attribute },
	},
};
