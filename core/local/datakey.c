#include "core/local/datakey.h"

#define SECRET_PURPOSE ESC_STR("secret")

struct cipher {
	struct esc_cipher cipher;
	struct esc_key key;
};

int esc_local_draft(struct esc_source *source, struct esc_record *record, struct esc_arena *arena,
		    struct esc_err *err) {
	struct esc_master *master = esc_local_of(source)->master;
	int rc = esc_random(record->id.bytes, sizeof(record->id.bytes), err);
	if (rc < 0 || record->name.level != ESC_ENV)
		return rc;
	ESC_KEY(key);
	rc = esc_random(key.bytes, sizeof(key.bytes), err);
	if (rc < 0)
		return rc;
	return master->ops->wrap(master, esc_str_of(ESC_ID_TEXT(&record->id)), &key, arena,
				 &record->key, err);
}

int esc_data_key(struct esc_local *local, const struct esc_record *record, struct esc_key *ret,
		 struct esc_err *err) {
	int rc = local->master->ops->unwrap(local->master, esc_str_of(ESC_ID_TEXT(&record->id)),
					    record->key, ret, err);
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

int esc_local_cipher(struct esc_source *source, const struct esc_record *record,
		     struct esc_arena *arena, const struct esc_cipher **ret, struct esc_err *err) {
	struct cipher *self = ESC_NEW(arena, struct cipher, 1);
	if (!self)
		return esc_fail_memory(err);
	self->cipher = (struct esc_cipher){ seal_secret, unseal_secret };
	*ret = &self->cipher;
	return esc_data_key(esc_local_of(source), record, &self->key, err);
}
