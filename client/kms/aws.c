/* A master key in AWS KMS. A wrapped key's purpose is sent as the encryption context. */
#include "client/kms/common.h"
#include "client/providers/aws/api.h"
#include "client/providers/common/aws_partition.h"
#include "core/base/encoding.h"
#include "core/lang/value/fields.h"

/* The key is named in decrypting too, or the store could choose any key that the login may use. */
static int post(const struct esc_master_key *master_key, const char *action, struct esc_str purpose,
		struct esc_output input, struct esc_arena *arena, const struct esc_value **ret,
		struct esc_err *err) {
	const struct esc_kms_key *key = &esc_kms_of(master_key)->key;
	if (!key->region)
		return esc_fail(err, -EINVAL, "it has no region, and AWS_REGION is not set");
	struct esc_aws_request request = { .endpoint = ESC_AWS_KMS,
					   .region = esc_str_of(key->region),
					   .action = action,
					   .may_repeat = true };
	const struct esc_value *parameters = ESC_OBJECT_OF(
		arena, { "KeyId", esc_plain_string(arena, esc_str_of(key->name)) }, input,
		{ "EncryptionContext",
		  ESC_OBJECT_OF(arena, { "escfs", esc_plain_string(arena, purpose) }) });
	int rc = esc_aws_find_login(esc_kms_of(master_key), arena, &request.login, err);
	const struct esc_invocation call = esc_kms_invocation(master_key, arena);
	return rc != 0 ? rc : esc_aws_json(&call, &request, parameters, ret, err);
}

static int wrap(const struct esc_master_key *master_key, struct esc_str purpose,
		const struct esc_key *key, struct esc_arena *arena, struct esc_str *ret,
		struct esc_err *err) {
	struct esc_err cause = { 0 };
	const struct esc_value *reply = NULL;
	int rc = post(master_key, "TrentService.Encrypt", purpose,
		      (struct esc_output){ "Plaintext", esc_kms_encode_key(arena, key) }, arena,
		      &reply, &cause);
	if (rc == 0 &&
	    (!esc_base64_decode(arena, esc_field_text(reply, "CiphertextBlob"), ret) || !ret->len))
		rc = esc_fail(&cause, -EPROTO, "the reply has no CiphertextBlob");
	return rc < 0 ? esc_kms_fail(master_key, rc, &cause, err) : 0;
}

static int unwrap(const struct esc_master_key *master_key, struct esc_str purpose,
		  struct esc_str wrapped, struct esc_key *ret, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_err cause = { 0 };
	const struct esc_value *reply = NULL;
	const struct esc_value *blob = esc_plain_string(&arena, esc_base64_encode(&arena, wrapped));
	int rc = post(master_key, "TrentService.Decrypt", purpose,
		      (struct esc_output){ "CiphertextBlob", blob }, &arena, &reply, &cause);
	if (rc == -EREMOTEIO && strstr(cause.msg, "InvalidCiphertextException"))
		return -EBADMSG;
	if (rc == 0)
		rc = esc_kms_decode_key(reply, "Plaintext", ret, &cause);
	return rc < 0 ? esc_kms_fail(master_key, rc, &cause, err) : 0;
}

static const char *region_of(const struct esc_kms_key *key, struct esc_arena *arena) {
	if (key->region)
		return key->region;
	struct esc_str region = esc_arn_field(esc_str_of(key->name), ESC_ARN_REGION);
	if (!region.len)
		region = esc_aws_region_variable();
	return region.len ? esc_arena_copy(arena, region).ptr : esc_aws_profile_region(key, arena);
}

const struct esc_master_key *esc_kms_add_aws(struct esc_master_keyring *keyring,
					     const struct esc_kms_key *key,
					     const struct esc_provider_setup *setup) {
	static const struct esc_master_key_ops ops = { .wrap = wrap,
						       .unwrap = unwrap,
						       .check = esc_master_key_no_check };
	struct esc_kms_key resolved = *key;
	resolved.region = region_of(key, &keyring->arena);
	const struct esc_master_key base = { .ops = &ops,
					     .kind = ESC_KIND_AWS,
					     .location = resolved.region ? resolved.region : "" };
	struct esc_kms_master_key *self = esc_kms_add(keyring, base, &resolved, setup);
	if (!self)
		return NULL;
	if (key->address)
		self->setup.endpoints.settings[ESC_AWS_KMS] = key->address;
	return &self->master_key;
}
