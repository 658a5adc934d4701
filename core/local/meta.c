#include "core/local/meta.h"

#include "core/base/base64.h"
#include "core/base/lock.h"

#define NEVER INT64_MAX
#define RETRY_PAUSE ESC_SECOND

int esc_meta_read(struct esc_local *local, struct esc_arena *arena, struct esc_meta *ret,
		  struct esc_err *err) {
	struct esc_item item;
	int rc = esc_local_get(local, ESC_META, arena, &item, err);
	if (rc != 0)
		return rc;
	ESC_JSON(json) = esc_layout_decode(item.value);
	*ret = (struct esc_meta){ item.version, esc_layout_integer(json, "format"),
				  .leaving = esc_layout_text(json_object_get(json, "leaving"),
							     arena) };
	if (ret->format > ESC_LOCAL_FORMAT)
		return esc_fail(err, -ENOTSUP,
				"the store has format %lld, from a newer escfs; upgrade to use it",
				ret->format);
	const char *text = json_string_value(json_object_get(json, "audit_key"));
	if (ret->format < 1 || !text ||
	    !esc_base64_decode(arena, esc_str_of(text), &ret->audit_key))
		return esc_negative(esc_layout_damaged(ESC_META, err));
	return 0;
}

void esc_meta_write(const struct esc_meta *meta, struct esc_arena *arena,
		    struct esc_commit *commit) {
	json_t *json =
		json_pack("{sI so so*}", "format", meta->format, "audit_key",
			  esc_layout_string(esc_base64_encode(arena, meta->audit_key)), "leaving",
			  meta->leaving.len ? esc_layout_string(meta->leaving) : NULL);
	esc_commit_guard(commit, arena, ESC_META, meta->version);
	esc_commit_write(commit, arena,
			 (struct esc_write){ ESC_PUT, ESC_META, esc_layout_encode(arena, json),
					     .announced = meta->version != 0 });
}

/* Chooses the master key in force. Unwrapping the audit key proves it to be this store's. */
static int choose(struct esc_local *local, struct esc_str wrapped, struct esc_key *ret_audit_key,
		  struct esc_choice *ret, struct esc_err *err) {
	int rc = esc_master_find(local->master, ESC_META, wrapped, ret_audit_key, ret, err);
	if (rc != -EBADMSG)
		return rc;
	struct esc_str id = esc_key_label_of(wrapped).id;
	if (!id.len && ret->ring->flaw.msg[0])
		return esc_fail(err, -ENOKEY, "%s", ret->ring->flaw.msg);
	for (size_t i = 0; !id.len && i < ret->ring->count; i++)
		if (!ret->ring->wrappers[i]->lifetime)
			id = esc_str_of(ret->ring->wrappers[i]->whereabouts);
	return esc_fail(err, -EKEYREJECTED,
			"the master key %s is not the one that this store was made with",
			ESC_QUOTE(id));
}

int esc_keying_read(struct esc_keying *keying, struct esc_source *source, struct esc_err *err) {
	ESC_KEY(audit_key);
	keying->local = esc_local_of(source);
	int rc = esc_meta_read(keying->local, &keying->arena, &keying->meta, err);
	return rc != 0 ? rc
		       : choose(keying->local, keying->meta.audit_key, &audit_key,
				&keying->in_force, err);
}

void esc_keying_done(struct esc_keying *keying) {
	esc_choice_done(&keying->in_force);
	esc_arena_done(&keying->arena);
}

int esc_meta_make(struct esc_local *local, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_KEY(audit_key);
	ESC_CHOICE(choice);
	struct esc_meta meta = { .format = ESC_LOCAL_FORMAT };
	int rc = esc_master_reload(local->master, &choice, err);
	if (rc == 0 && !choice.wrapper)
		rc = esc_fail(err, -ENOKEY, "%s", choice.ring->flaw.msg);
	if (rc == 0)
		rc = esc_random(audit_key.bytes, sizeof(audit_key.bytes), err);
	if (rc == 0)
		rc = esc_choice_bind(&choice, ESC_META, &audit_key, &arena, &meta.audit_key, err);
	if (rc != 0)
		return rc;
	struct esc_commit commit = { 0 };
	esc_meta_write(&meta, &arena, &commit);
	if (arena.exhausted)
		return esc_fail_memory(err);
	rc = local->store->ops->commit(local->store, &commit, &(size_t){ 0 }, err);
	if (rc == -EAGAIN) /* another process was quicker */
		return 0;
	return rc < 0 ? rc : 1;
}

/* Another master key in force ends the proof. */
static int read_again(struct esc_proof *proof, struct esc_local *local, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_meta meta;
	int rc = esc_meta_read(local, &arena, &meta, err);
	if (rc != 0 || esc_str_eq(meta.audit_key, proof->audit_key))
		return rc;
	esc_arena_done(&proof->arena);
	esc_arena_adopt(&proof->arena, &arena);
	proof->audit_key = meta.audit_key;
	proof->due = proof->expires = proof->retry = 0;
	return 0;
}

/* It is due at half of its life, so that a shorter outage fails no read of a known value. */
static int prove(struct esc_proof *proof, struct esc_local *local, struct esc_key *ret_audit_key,
		 struct esc_err *err) {
	ESC_CHOICE(choice);
	int64_t asked = esc_clock_steady();
	int rc = choose(local, proof->audit_key, ret_audit_key, &choice, err);
	if (rc != 0)
		return rc;
	int64_t lifetime = choice.wrapper->lifetime;
	proof->expires = asked + lifetime;
	proof->due = lifetime ? asked + lifetime / 2 : NEVER;
	return 0;
}

int esc_proof_start(struct esc_proof *proof, struct esc_local *local, struct esc_err *err) {
	*proof = (struct esc_proof){ PTHREAD_MUTEX_INITIALIZER };
	int rc = read_again(proof, local, err);
	return rc != 0 ? rc : prove(proof, local, &local->audit_key, err);
}

bool esc_proof_is_due(const struct esc_proof *proof) {
	int64_t due = proof->due;
	return due != NEVER && esc_clock_steady() >= due;
}

int esc_proof_renew(struct esc_proof *proof, struct esc_local *local, bool may_have_changed,
		    struct esc_err *err) {
	if (!may_have_changed && !esc_proof_is_due(proof))
		return 0;
	ESC_LOCKED(&proof->mutex);
	int rc = may_have_changed ? read_again(proof, local, err) : 0;
	if (rc != 0 || !esc_proof_is_due(proof))
		return rc;
	/* Those who waited for the last try share its failure, and do not each wait again. */
	if (esc_clock_steady() >= proof->retry) {
		ESC_KEY(audit_key);
		esc_err_clear(&proof->reason);
		/* So that a key which the configuration has dropped does not stay in use. */
		ESC_CHOICE(ignored);
		(void)esc_master_reload(local->master, &ignored, &(struct esc_err){ 0 });
		proof->failure = prove(proof, local, &audit_key, &proof->reason);
		if (proof->failure == ESC_KEY_OUTAGE && esc_clock_steady() < proof->expires) {
			proof->failure = 0;
			proof->due = proof->expires;
		}
		proof->retry = proof->failure ? esc_clock_steady() + RETRY_PAUSE : 0;
		proof->expires = proof->failure ? 0 : proof->expires;
		esc_master_forget(local->master, proof->failure != 0);
	}
	return proof->failure ? esc_fail(err, proof->failure, "%s", proof->reason.msg) : 0;
}

void esc_proof_done(struct esc_proof *proof) {
	esc_arena_done(&proof->arena);
}
