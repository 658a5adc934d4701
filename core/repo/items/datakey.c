/* Makes and unwraps each environment's data key, and seals the environment's secrets with it. */
#include "core/repo/items/items.h"

#include "core/repo/items/meta.h"

#define SECRET_PURPOSE ESC_STR("secret")

struct cipher {
	struct esc_cipher cipher;
	struct esc_key key;
};

int esc_repo_init_record(struct esc_repository *repository, struct esc_record *record,
			 struct esc_arena *arena, struct esc_err *err) {
	int rc = esc_random(record->id.bytes, sizeof(record->id.bytes), err);
	if (rc < 0 || record->name.level != ESC_ENV)
		return rc;
	ESC_KEY(key);
	ESC_KEY_STATE(state);
	rc = esc_random(key.bytes, sizeof(key.bytes), err);
	if (rc == 0)
		rc = esc_key_state_read(&state, repository, err);
	return rc != 0 ? rc
		       : esc_key_ref_wrap(&state.active, esc_str_of(ESC_ID_TEXT(&record->id)), &key,
					  arena, &record->key, err);
}

/* A data key with no label is under the store's first key file. If a rotation away from that file
 * is unfinished and this host lacks it, report the missing key and not damage. */
static int check_first_key(struct esc_repo *repo, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_meta meta;
	int rc = esc_meta_read(repo, &arena, &meta, err);
	return rc == 0 && meta.leaving.len && esc_key_label_of(meta.audit_key).generation == 1
		       ? esc_master_require(repo->master, meta.leaving, err)
		       : rc;
}

int esc_data_key_unwrap(struct esc_repo *repo, struct esc_str id, struct esc_str wrapped,
			struct esc_key *ret, struct esc_err *err) {
	int rc = esc_master_unwrap(repo->master, id, wrapped, ret, err);
	if (rc != -EBADMSG || esc_key_label_of(wrapped).id.len)
		return rc;
	rc = check_first_key(repo, err);
	return rc < 0 ? rc : -EBADMSG;
}

int esc_data_key(struct esc_repo *repo, const struct esc_record *record, struct esc_key *ret,
		 struct esc_err *err) {
	int rc = esc_data_key_unwrap(repo, esc_str_of(ESC_ID_TEXT(&record->id)), record->key, ret,
				     err);
	return rc == -EBADMSG ? esc_layout_damaged(esc_str_of(record->name.text), err) : rc;
}

static int seal_secret(const struct esc_cipher *cipher, struct esc_arena *arena,
		       struct esc_str plaintext, struct esc_str *ret) {
	return esc_key_seal(&((const struct cipher *)cipher)->key, SECRET_PURPOSE, plaintext, arena,
			    ret, &(struct esc_err){ 0 });
}

static int unseal_secret(const struct esc_cipher *cipher, struct esc_arena *arena,
			 struct esc_str payload, struct esc_str *ret) {
	return esc_key_unseal(&((const struct cipher *)cipher)->key, SECRET_PURPOSE, payload, arena,
			      ret, &(struct esc_err){ 0 });
}

int esc_repo_cipher(struct esc_repository *repository, const struct esc_record *record,
		    struct esc_arena *arena, const struct esc_cipher **ret, struct esc_err *err) {
	struct cipher *self = ESC_NEW(arena, struct cipher, 1);
	if (!self)
		return esc_fail_memory(err);
	self->cipher = (struct esc_cipher){ seal_secret, unseal_secret };
	*ret = &self->cipher;
	return esc_data_key(esc_repo_of(repository), record, &self->key, err);
}
