#include "core/repo/items/meta.h"

#include "core/base/encoding.h"
#include "core/base/thread.h"
#include "core/repo/items/pin.h"
#include "core/repo/items/signature.h"

#define NEVER INT64_MAX
#define RETRY_PAUSE ESC_SECOND

static struct esc_str purpose_of(enum esc_stage stage) {
	return stage == ESC_STAGE_UNSIGNED ? ESC_META : ESC_STR("meta 2");
}

int esc_meta_damaged(struct esc_err *err) {
	return esc_fail(err, -EIO, "the store is damaged at \"meta\"; restore it from a backup");
}

int esc_meta_peek(struct esc_store *store, struct esc_arena *arena, struct esc_meta *ret,
		  struct esc_err *err) {
	struct esc_item item;
	int rc = esc_store_get(store, ESC_META, arena, &item, err);
	if (rc != 0)
		return rc;
	ESC_JSON(json) = item.is_damaged ? NULL : esc_layout_decode(item.value);
	json_int_t format = esc_layout_integer(json, "format");
	*ret = (struct esc_meta){ .version = item.version,
				  .stage = ESC_STAGE_UNSIGNED,
				  .leaving = esc_layout_text(json, "leaving", arena),
				  .stored = item.value };
	if (format > ESC_REPO_FORMAT)
		return esc_fail(err, -ENOTSUP,
				"the store has format %lld, from a newer escfs; upgrade to use it",
				format);
	if (format == ESC_REPO_FORMAT)
		ret->stage =
			json_object_get(json, "upgrading") ? ESC_STAGE_SIGNING : ESC_STAGE_SIGNED;
	const char *text = json_string_value(json_object_get(json, "audit_key"));
	if (format < 1 || !text || !esc_base64_decode(arena, esc_str_of(text), &ret->audit_key))
		return esc_negative(esc_meta_damaged(err));
	return 0;
}

/* Verifies `meta` and takes over its stage. `earlier` is the stage from before it was read. */
static int adopt(struct esc_repo *repo, enum esc_stage earlier, const struct esc_meta *meta,
		 struct esc_err *err) {
	ESC_ARENA(arena);
	if (meta->stage < earlier)
		return esc_fail(err, -EIO, ESC_DOWNGRADED);
	struct esc_item item = { .key = ESC_META, .value = meta->stored };
	int signature = meta->stage == ESC_STAGE_UNSIGNED
				? ESC_SIGNATURE_GOOD
				: esc_signature_take(&repo->signing_key, &item, &arena, err);
	if (signature != ESC_SIGNATURE_GOOD)
		return signature < 0 ? signature : esc_meta_damaged(err);
	while (earlier < meta->stage &&
	       !atomic_compare_exchange_weak(&repo->stage, &earlier, meta->stage))
		continue;
	repo->meta_version = meta->version;
	if (earlier < meta->stage && meta->stage == ESC_STAGE_SIGNED)
		(void)esc_pin_write(repo, &(struct esc_err){ 0 });
	return 0;
}

int esc_meta_read(struct esc_repo *repo, struct esc_arena *arena, struct esc_meta *ret,
		  struct esc_err *err) {
	enum esc_stage earlier = repo->stage;
	int rc = esc_meta_peek(repo->engine, arena, ret, err);
	return rc != 0 ? rc : adopt(repo, earlier, ret, err);
}

int esc_meta_check_pins(struct esc_repository *repository, const char *folder, const char *address,
			const char *alias, struct esc_err *err) {
	struct esc_repo *repo = esc_repo_of(repository);
	int rc = esc_pin_init(repo, folder, address, alias, err);
	if (rc != 0)
		return rc;
	if (repo->stage == ESC_STAGE_SIGNED) {
		(void)esc_pin_write(repo, &(struct esc_err){ 0 });
		return 0;
	}
	ESC_BUF(list);
	if (!esc_pin_find(repo, &list))
		return 0;
	/* Another process may have upgraded the store since this one opened it. */
	rc = esc_meta_read(repo, &repo->arena, &(struct esc_meta){ 0 }, err);
	if (rc != 0 || repo->stage == ESC_STAGE_SIGNED)
		return rc;
	return esc_fail(err, -EIO,
			ESC_DOWNGRADED "; if you put that copy there yourself, remove %s",
			esc_buf_to_arena(&list, &repo->arena).ptr);
}

int esc_meta_wrap(struct esc_meta *meta, const struct esc_key_ref *ref,
		  const struct esc_key *audit_key, struct esc_arena *arena, struct esc_err *err) {
	return esc_key_ref_bind(ref, purpose_of(meta->stage), audit_key, arena, &meta->audit_key,
				err);
}

int esc_meta_encode(const struct esc_repo *repo, const struct esc_meta *meta,
		    struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	bool is_signed = meta->stage != ESC_STAGE_UNSIGNED;
	ESC_JSON(json) =
		json_pack("{si so so* so*}", "format", is_signed ? ESC_REPO_FORMAT : 1, "audit_key",
			  esc_layout_string(esc_base64_encode(arena, meta->audit_key)), "leaving",
			  meta->leaving.len ? esc_layout_string(meta->leaving) : NULL, "upgrading",
			  meta->stage == ESC_STAGE_SIGNING ? json_true() : NULL);
	if (!esc_layout_keep_unknown(json, meta->stored, "leaving upgrading signature"))
		return esc_fail_memory(err);
	*ret = esc_layout_encode(arena, json_incref(json));
	if (arena->exhausted)
		return esc_fail_memory(err);
	return is_signed ? esc_signature_add(&repo->signing_key, ESC_META, ret, arena, err) : 0;
}

int esc_meta_write(const struct esc_repo *repo, const struct esc_meta *meta,
		   struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err) {
	struct esc_write write = { .kind = ESC_PUT,
				   .key = ESC_META,
				   .announced = meta->version != 0 };
	int rc = esc_meta_encode(repo, meta, arena, &write.value, err);
	esc_commit_guard(commit, arena, ESC_META, meta->version);
	esc_commit_write(commit, arena, write);
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}

static bool is_other_format(struct esc_repo *repo, const struct esc_meta *meta) {
	ESC_KEY(audit_key);
	ESC_KEY_REF(ref);
	enum esc_stage other =
		meta->stage == ESC_STAGE_UNSIGNED ? ESC_STAGE_SIGNED : ESC_STAGE_UNSIGNED;
	return esc_master_find(repo->master, purpose_of(other), meta->audit_key, &audit_key, &ref,
			       &(struct esc_err){ 0 }) == 0;
}

/* Finds the active master key. Unwrapping the audit key proves that it is this store's. */
static int find_master_key(struct esc_repo *repo, const struct esc_meta *meta,
			   struct esc_key *ret_audit_key, struct esc_key_ref *ret,
			   struct esc_err *err) {
	int rc = esc_master_find(repo->master, purpose_of(meta->stage), meta->audit_key,
				 ret_audit_key, ret, err);
	if (rc != -EBADMSG)
		return rc;
	if (is_other_format(repo, meta))
		return esc_meta_damaged(err);
	struct esc_str id = esc_key_label_of(meta->audit_key).id;
	if (!id.len && ret->keyring->load_error.msg[0])
		return esc_fail(err, -ENOKEY, "%s", ret->keyring->load_error.msg);
	for (size_t i = 0; !id.len && i < ret->keyring->count; i++)
		if (!ret->keyring->keys[i]->lifetime)
			id = esc_str_of(ret->keyring->keys[i]->location);
	return esc_fail(err, -EKEYREJECTED,
			"the master key %s is not the one that this store was made with",
			ESC_QUOTE(id));
}

int esc_key_state_read(struct esc_key_state *state, struct esc_repository *repository,
		       struct esc_err *err) {
	ESC_KEY(audit_key);
	state->repo = esc_repo_of(repository);
	int rc = esc_meta_read(state->repo, &state->arena, &state->meta, err);
	return rc != 0 ? rc
		       : find_master_key(state->repo, &state->meta, &audit_key, &state->active,
					 err);
}

void esc_key_state_done(struct esc_key_state *state) {
	esc_key_ref_done(&state->active);
	esc_arena_done(&state->arena);
}

static int derive_signing_key(struct esc_repo *repo, struct esc_err *err) {
	return esc_key_derive(&repo->audit_key, ESC_STR("escfs items"), &repo->signing_key, err);
}

int esc_meta_make(struct esc_repo *repo, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_KEY_REF(ref);
	struct esc_meta meta = { .stage = ESC_STAGE_SIGNED };
	struct esc_commit commit = { 0 };
	int rc = esc_master_reload(repo->master, &ref, err);
	if (rc == 0 && !ref.master_key)
		rc = esc_fail(err, -ENOKEY, "%s", ref.keyring->load_error.msg);
	if (rc == 0)
		rc = esc_random(repo->audit_key.bytes, sizeof(repo->audit_key.bytes), err);
	if (rc == 0)
		rc = derive_signing_key(repo, err);
	if (rc == 0)
		rc = esc_meta_wrap(&meta, &ref, &repo->audit_key, &arena, err);
	if (rc == 0)
		rc = esc_meta_write(repo, &meta, &arena, &commit, err);
	if (rc != 0)
		return rc;
	rc = esc_store_commit(repo->engine, &commit, err);
	if (rc == ESC_CAS_FAILED) /* another process was quicker */
		return 0;
	return rc < 0 ? rc : 1;
}

/* If another master key has become active, the check is due at once. */
static int reload_meta(struct esc_key_check *check, struct esc_repo *repo, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_meta meta;
	int rc = esc_meta_read(repo, &arena, &meta, err);
	if (rc != 0 || esc_str_eq(meta.audit_key, check->meta.audit_key))
		return rc;
	esc_arena_done(&check->arena);
	esc_arena_adopt(&check->arena, &arena);
	check->meta = meta;
	check->due = check->expires = check->retry = 0;
	return 0;
}

/* The next check is due after half of the key's lifetime, so that a shorter outage fails no read of
 * a cached value. */
static int unwrap_audit_key(struct esc_key_check *check, struct esc_repo *repo,
			    struct esc_key *ret_audit_key, struct esc_err *err) {
	ESC_KEY_REF(ref);
	int64_t asked = esc_clock_monotonic();
	int rc = find_master_key(repo, &check->meta, ret_audit_key, &ref, err);
	if (rc != 0)
		return rc;
	int64_t lifetime = ref.master_key->lifetime;
	check->expires = asked + lifetime;
	check->due = lifetime ? asked + lifetime / 2 : NEVER;
	return 0;
}

int esc_key_check_start(struct esc_key_check *check, struct esc_repo *repo, struct esc_err *err) {
	*check = (struct esc_key_check){ .mutex = PTHREAD_MUTEX_INITIALIZER };
	int rc = esc_meta_peek(repo->engine, &check->arena, &check->meta, err);
	if (rc == 0)
		rc = unwrap_audit_key(check, repo, &repo->audit_key, err);
	if (rc == 0)
		rc = derive_signing_key(repo, err);
	return rc != 0 ? rc : adopt(repo, ESC_STAGE_UNSIGNED, &check->meta, err);
}

bool esc_key_check_is_due(const struct esc_key_check *check) {
	int64_t due = check->due;
	return due != NEVER && esc_clock_monotonic() >= due;
}

int esc_key_check_renew(struct esc_key_check *check, struct esc_repo *repo, bool may_have_changed,
			struct esc_err *err) {
	if (!may_have_changed && !esc_key_check_is_due(check))
		return 0;
	ESC_LOCKED(&check->mutex);
	int rc = may_have_changed ? reload_meta(check, repo, err) : 0;
	if (rc != 0 || !esc_key_check_is_due(check))
		return rc;
	/* Threads that waited for the last try share its failure, and do not each try again. */
	if (esc_clock_monotonic() >= check->retry) {
		ESC_KEY(audit_key);
		esc_err_clear(&check->reason);
		/* Reload, so that a key which the configuration has dropped does not stay in
		 * use. */
		ESC_KEY_REF(ignored);
		(void)esc_master_reload(repo->master, &ignored, &(struct esc_err){ 0 });
		check->failure = unwrap_audit_key(check, repo, &audit_key, &check->reason);
		if (check->failure == ESC_OUTAGE && esc_clock_monotonic() < check->expires) {
			check->failure = 0;
			check->due = check->expires;
		}
		check->retry = check->failure ? esc_clock_monotonic() + RETRY_PAUSE : 0;
		check->expires = check->failure ? 0 : check->expires;
		esc_master_expire_cache(repo->master, check->failure != 0);
	}
	return check->failure ? esc_fail(err, check->failure, "%s", check->reason.msg) : 0;
}

void esc_key_check_done(struct esc_key_check *check) {
	esc_arena_done(&check->arena);
}
