/* fn::open::aws-secrets: secrets in Secrets Manager. */
#include "client/providers/aws/api.h"
#include "client/providers/common/entries.h"
#include "core/base/encoding.h"
#include "core/lang/value/fields.h"

static int read_secret(struct esc_invocation *call, const struct esc_value *entry,
		       const void *request, struct esc_err *err) {
	const struct esc_value *reply,
		*parameters =
			ESC_OBJECT_OF(call->arena, { "SecretId", esc_field(entry, "secretId") },
				      { "VersionId", esc_field(entry, "versionId") },
				      { "VersionStage", esc_field(entry, "versionStage") });
	int rc = esc_aws_json(call, request, parameters, &reply, err);
	if (rc < 0)
		return rc;
	struct esc_str secret = esc_field_text(reply, "SecretString");
	struct esc_str binary = esc_field_text(reply, "SecretBinary");
	if (!secret.ptr && !(binary.ptr && esc_base64_decode(call->arena, binary, &secret)))
		return esc_fail(err, -EPROTO,
				"the reply has no SecretString and no valid SecretBinary");
	call->value = esc_secret_string(call->arena, secret);
	return 0;
}

static int read_secrets(struct esc_invocation *call, struct esc_err *err) {
	const struct esc_aws_request request = esc_aws_read_request(
		call, ESC_AWS_SECRETS_MANAGER, "secretsmanager.GetSecretValue");
	return esc_entries_read(call, "get", read_secret, &request, err);
}

const struct esc_provider esc_aws_secrets = {
	.name = "aws-secrets",
	.inputs = SCHEMA_AWS_READER(SCHEMA_OBJECT(SCHEMA_NAMES("secretId"), NAME_FIELD("secretId"),
						  NAME_FIELD("versionId"),
						  NAME_FIELD("versionStage"))),
	.outputs = SCHEMA_MAP_OF(SCHEMA_STRING),
	.open = read_secrets,
	.output_shape = esc_output_shape_from_get,
};
