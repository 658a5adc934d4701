/* A master key in Vault's transit engine. A wrapped key's purpose is sent as associated data.
 * Transit's own rewrap cannot carry that, so a rotation decrypts and encrypts. */
#include "client/kms/common.h"
#include "client/providers/vault/api.h"
#include "core/base/encoding.h"
#include "core/lang/value/fields.h"

#define SOCKET_SCHEME "unix://"
#define NO_TOKEN "there is no token, in token_file or VAULT_TOKEN"

/* Leaves the token empty if there is none, since a Vault agent may add its own. */
static int find_token(const struct esc_kms_key *key, struct esc_arena *arena, struct esc_str *ret,
		      struct esc_err *err) {
	const char *variable = esc_variable("VAULT_TOKEN");
	if (!key->secret_file && variable) {
		*ret = esc_str_of(variable);
		return 0;
	}
	int rc = esc_kms_read_secret(key->secret_file, ".vault-token", arena, ret, err);
	if (rc == 0 || key->secret_file)
		return rc;
	if (rc != -ENOENT)
		return esc_fail(err, rc, NO_TOKEN);
	esc_err_clear(err);
	return 0;
}

/* An empty purpose sends no associated data. */
static int post(const struct esc_master_key *master_key, const char *operation,
		struct esc_str purpose, struct esc_output input, struct esc_arena *arena,
		const struct esc_value **ret, struct esc_err *err) {
	const struct esc_kms_master_key *self = esc_kms_of(master_key);
	const struct esc_kms_key *key = &self->key;
	if (!key->address)
		return esc_fail(err, -EINVAL, "it has no address, and VAULT_ADDR is not set");
	const char *address = self->peer.socket ? "http://localhost" : key->address;
	const char *slash = strrchr(key->name, '/');
	const struct esc_value *bound =
		purpose.len ? esc_plain_string(arena, esc_base64_encode(arena, purpose)) : NULL;
	struct esc_vault_request request = {
		.server = ESC_OBJECT_OF(
			arena, { "address", esc_plain_string(arena, esc_str_of(address)) },
			{ "namespace",
			  esc_plain_string(arena,
					   esc_str_of(key->namespace ? key->namespace : "")) }),
		.path = esc_arena_printf(arena, "%.*s/%s%s", (int)(slash - key->name), key->name,
					 operation, slash),
		.body = ESC_OBJECT_OF(arena, input, { "associated_data", bound }),
		.may_repeat = true,
	};
	int rc = find_token(key, arena, &request.token, err);
	const struct esc_invocation call = esc_kms_invocation(master_key, arena);
	if (rc == 0)
		rc = esc_vault_call(&call, &request, ret, err);
	return rc == -EREMOTEIO && !request.token.len ? esc_fail(err, rc, NO_TOKEN) : rc;
}

static int wrap(const struct esc_master_key *master_key, struct esc_str purpose,
		const struct esc_key *key, struct esc_arena *arena, struct esc_str *ret,
		struct esc_err *err) {
	struct esc_err cause = { 0 };
	const struct esc_value *reply = NULL;
	int rc = post(master_key, "encrypt", purpose,
		      (struct esc_output){ "plaintext", esc_kms_encode_key(arena, key) }, arena,
		      &reply, &cause);
	*ret = esc_field_text(reply, "data.ciphertext");
	if (rc == 0 && !esc_str_starts(*ret, "vault:"))
		rc = esc_fail(&cause, -EPROTO, "the reply has no ciphertext");
	return rc < 0 ? esc_kms_fail(master_key, rc, &cause, err) : 0;
}

/* Only the text of Vault's error tells bad ciphertext from a key that is gone or retired. */
static bool blames_ciphertext(int rc, const struct esc_err *cause) {
	return rc == -EREMOTEIO && (strstr(cause->msg, "message authentication failed") ||
				    strstr(cause->msg, "invalid ciphertext"));
}

static int decrypt(const struct esc_master_key *master_key, struct esc_str purpose,
		   struct esc_str wrapped, struct esc_key *ret, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_err cause = { 0 };
	const struct esc_value *reply = NULL;
	int rc = post(master_key, "decrypt", purpose,
		      (struct esc_output){ "ciphertext", esc_plain_string(&arena, wrapped) },
		      &arena, &reply, &cause);
	if (blames_ciphertext(rc, &cause))
		return -EBADMSG;
	if (rc == 0)
		rc = esc_kms_decode_key(reply, "data.plaintext", ret, &cause);
	return rc < 0 ? esc_kms_fail(master_key, rc, &cause, err) : 0;
}

/* Vault before 1.13 ignored the associated data, so what it encrypted opens only without any. What
 * is bound to a purpose never opens that way. */
static int unwrap(const struct esc_master_key *master_key, struct esc_str purpose,
		  struct esc_str wrapped, struct esc_key *ret, struct esc_err *err) {
	int rc = decrypt(master_key, purpose, wrapped, ret, err);
	return rc == -EBADMSG ? decrypt(master_key, ESC_STR(""), wrapped, ret, err) : rc;
}

static int check_binding(const struct esc_master_key *master_key, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_KEY(key);
	struct esc_str wrapped = { 0 };
	int rc = esc_random(key.bytes, sizeof(key.bytes), err);
	if (rc == 0)
		rc = wrap(master_key, ESC_STR("check"), &key, &arena, &wrapped, err);
	if (rc < 0)
		return rc;
	rc = decrypt(master_key, ESC_STR("another purpose"), wrapped, &key, err);
	if (rc != 0)
		return rc == -EBADMSG ? 0 : rc;
	const struct esc_err cause = {
		"this Vault ignores associated_data, which binds a key to its "
		"purpose; use Vault 1.13 or later"
	};
	return esc_kms_fail(master_key, -ENOTSUP, &cause, err);
}

/* Encrypting under a misspelt name would create that key. Decrypting does not, and needs no right
 * beyond those that escfs must have. */
static int check(const struct esc_master_key *master_key, struct esc_err *err) {
	ESC_KEY(key);
	int rc = decrypt(master_key, ESC_STR("check"), ESC_STR("none"), &key, err);
	return rc == 0 || rc == -EBADMSG ? check_binding(master_key, err) : rc;
}

const struct esc_master_key *esc_kms_add_vault(struct esc_master_keyring *keyring,
					       const struct esc_kms_key *key,
					       const struct esc_provider_setup *setup) {
	static const struct esc_master_key_ops ops = { .wrap = wrap,
						       .unwrap = unwrap,
						       .check = check };
	struct esc_kms_key resolved = *key;
	resolved.address = key->address ? key->address : esc_variable("VAULT_ADDR");
	if (!resolved.address)
		resolved.address = esc_variable("VAULT_AGENT_ADDR");
	resolved.namespace = key->namespace ? key->namespace : esc_variable("VAULT_NAMESPACE");
	const struct esc_master_key base = { .ops = &ops,
					     .kind = ESC_KIND_VAULT,
					     .location = resolved.address ? resolved.address : "" };
	struct esc_kms_master_key *self = esc_kms_add(keyring, base, &resolved, setup);
	if (!self)
		return NULL;
	if (resolved.address && esc_str_starts(esc_str_of(resolved.address), SOCKET_SCHEME))
		self->peer.socket = resolved.address + strlen(SOCKET_SCHEME);
	self->peer.cert_file = esc_variable("VAULT_CLIENT_CERT");
	self->peer.key_file = esc_variable("VAULT_CLIENT_KEY");
	self->peer.server_name = esc_variable("VAULT_TLS_SERVER_NAME");
	return &self->master_key;
}
