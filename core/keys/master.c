#include "core/keys/master.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdlib.h>

#include "core/base/buf.h"
#include "core/base/digest.h"
#include "core/base/secure.h"
#include "core/base/thread.h"

/* A label is this, the generation, a space, the id and a newline. */
#define LABEL_START "escfs key "

enum {
	CACHED_KEYS_MAX = 1024
};

struct cached_key {
	struct esc_digest purpose, wrapped;
	int64_t expires; /* 0 in a free slot */
	struct esc_key key;
};

/* Keys that a key service has unwrapped, in locked memory. Times are on the steady clock. */
struct cache {
	pthread_mutex_t mutex;
	struct cached_key *keys; /* NULL until the first put */
};

#define CACHE_BYTES (CACHED_KEYS_MAX * sizeof(struct cached_key))

struct esc_master {
	esc_master_keyring_loader *load;
	const void *context;
	pthread_mutex_t mutex; /* guards the next field */
	struct esc_master_keyring *keyring;
	struct cache cache;
};

static struct esc_str take_label(struct esc_str wrapped, struct esc_key_label *ret) {
	struct esc_str line, payload, number;
	if (esc_str_starts(wrapped, LABEL_START) &&
	    esc_str_cut(esc_str_from(wrapped, strlen(LABEL_START)), '\n', &line, &payload) &&
	    esc_str_cut(line, ' ', &number, &ret->id) && esc_str_to_u32(number, &ret->generation))
		return payload;
	*ret = (struct esc_key_label){ 0 };
	return wrapped;
}

struct esc_key_label esc_key_label_of(struct esc_str wrapped) {
	struct esc_key_label label;
	take_label(wrapped, &label);
	return label;
}

static void release_keyring(struct esc_master_keyring *keyring) {
	if (!keyring || --keyring->refs)
		return;
	esc_arena_done(&keyring->arena);
	free(keyring);
}

int esc_master_key_no_check(const struct esc_master_key *master_key, struct esc_err *err) {
	(void)master_key, (void)err;
	return 0;
}

void esc_key_ref_done(struct esc_key_ref *ref) {
	release_keyring(ref->keyring);
	*ref = (struct esc_key_ref){ 0 };
}

int esc_key_ref_wrap(const struct esc_key_ref *ref, struct esc_str purpose,
		     const struct esc_key *key, struct esc_arena *arena, struct esc_str *ret,
		     struct esc_err *err) {
	const struct esc_master_key *master_key = ref->master_key;
	ESC_ARENA(scratch);
	struct esc_str payload;
	int rc = master_key->ops->wrap(master_key, purpose, key, &scratch, &payload, err);
	if (rc < 0)
		return rc;
	ESC_BUF(wrapped);
	if (ref->generation || master_key->lifetime)
		esc_buf_printf(&wrapped, LABEL_START "%" PRIu32 " %s\n", ref->generation,
			       master_key->id);
	esc_buf_add(&wrapped, payload);
	*ret = esc_buf_to_arena(&wrapped, arena);
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_key_ref_bind(const struct esc_key_ref *ref, struct esc_str purpose,
		     const struct esc_key *key, struct esc_arena *arena, struct esc_str *ret,
		     struct esc_err *err) {
	const struct esc_master_key *master_key = ref->master_key;
	ESC_KEY(again);
	int rc = master_key->ops->check(master_key, err);
	if (rc == 0)
		rc = esc_key_ref_wrap(ref, purpose, key, arena, ret, err);
	if (rc == 0)
		rc = master_key->ops->unwrap(master_key, purpose,
					     take_label(*ret, &(struct esc_key_label){ 0 }), &again,
					     err);
	if (rc == -EBADMSG || (rc == 0 && CRYPTO_memcmp(key, &again, sizeof(again)) != 0))
		return esc_fail(err, -ENOKEY,
				"the master key %s does not give back what it wrapped",
				ESC_QUOTE_TEXT(master_key->id));
	return rc;
}

/* Loads under the lock, so that an older configuration never replaces a newer one. */
static int load(struct esc_master *master, struct esc_err *err) {
	ESC_LOCKED(&master->mutex);
	struct esc_master_keyring *keyring = calloc(1, sizeof(*keyring));
	if (!keyring)
		return esc_fail_memory(err);
	keyring->refs = 1;
	int rc = master->load(master->context, !master->keyring, keyring, err);
	if (rc == 0 && keyring->arena.exhausted)
		rc = esc_fail_memory(err);
	release_keyring(rc == 0 ? master->keyring : keyring);
	if (rc == 0)
		master->keyring = keyring;
	return rc;
}

static void acquire_keyring(struct esc_master *master, struct esc_key_ref *ret) {
	esc_key_ref_done(ret);
	ESC_LOCKED(&master->mutex);
	ret->keyring = master->keyring;
	ret->keyring->refs++;
}

int esc_master_new(esc_master_keyring_loader *loader, const void *context, struct esc_master **ret,
		   struct esc_err *err) {
	struct esc_master *master = malloc(sizeof(*master));
	if (!master)
		return esc_fail_memory(err);
	*master = (struct esc_master){ .load = loader,
				       .context = context,
				       .mutex = PTHREAD_MUTEX_INITIALIZER,
				       .cache.mutex = PTHREAD_MUTEX_INITIALIZER };
	int rc = load(master, err);
	if (rc < 0)
		free(master);
	else
		*ret = master;
	return rc;
}

void esc_master_free(struct esc_master *master) {
	if (!master)
		return;
	release_keyring(master->keyring);
	esc_secure_free(master->cache.keys, CACHE_BYTES);
	free(master);
}

int esc_master_reload(struct esc_master *master, struct esc_key_ref *ret, struct esc_err *err) {
	int rc = load(master, err);
	acquire_keyring(master, ret);
	ret->master_key = ret->keyring->first;
	return rc;
}

static int fail_missing_key(const struct esc_master_keyring *keyring, struct esc_str id,
			    struct esc_err *err) {
	if (esc_key_id_is_remote(id))
		return esc_fail(err, -ENOKEY,
				"the store needs the master key %s, which this host lacks; name it "
				"under master_key in config.yaml",
				ESC_QUOTE(id));
	return esc_fail(err, -ENOKEY,
			"the store needs the master key with the fingerprint %s, which this host "
			"lacks; %s",
			ESC_QUOTE(id),
			keyring->load_error.msg[0] ? keyring->load_error.msg
						   : "copy its file from the host that made it");
}

int esc_master_require(struct esc_master *master, struct esc_str id, struct esc_err *err) {
	ESC_KEY_REF(ref);
	acquire_keyring(master, &ref);
	for (size_t i = 0; i < ref.keyring->count; i++)
		if (esc_str_is(id, ref.keyring->keys[i]->id))
			return 0;
	return fail_missing_key(ref.keyring, id, err);
}

static int search(struct esc_key_ref *ref, struct esc_str purpose, struct esc_str wrapped,
		  struct esc_key *ret, struct esc_err *err) {
	struct esc_key_label label;
	struct esc_str payload = take_label(wrapped, &label);
	bool is_named = !label.id.len;
	int failure = -EBADMSG;
	struct esc_err reason = { 0 };
	for (size_t i = 0; i < ref->keyring->count; i++) {
		const struct esc_master_key *it = ref->keyring->keys[i];
		if (label.id.len ? !esc_str_is(label.id, it->id) : it->lifetime != 0)
			continue;
		is_named = true;
		struct esc_err cause = { 0 };
		int rc = it->ops->unwrap(it, purpose, payload, ret, &cause);
		if (rc == 0) {
			*ref = (struct esc_key_ref){ .keyring = ref->keyring,
						     .master_key = it,
						     .generation = label.generation };
			return 0;
		}
		/* Two servers may have keys of one name. An outage is reported in preference, since
		 * the unreachable server may have the right key. */
		if (rc != -EBADMSG && failure != ESC_OUTAGE) {
			failure = rc;
			reason = cause;
		}
	}
	if (!is_named)
		return fail_missing_key(ref->keyring, label.id, err);
	return failure == -EBADMSG ? failure : esc_fail(err, failure, "%s", reason.msg);
}

int esc_master_find(struct esc_master *master, struct esc_str purpose, struct esc_str wrapped,
		    struct esc_key *ret_key, struct esc_key_ref *ret, struct esc_err *err) {
	struct esc_err cause = { 0 };
	acquire_keyring(master, ret);
	int rc = search(ret, purpose, wrapped, ret_key, &cause);
	if (rc == 0)
		return 0;
	/* After an outage a second try would double the wait. The configuration is still reloaded,
	 * so that the next call sees a changed address. */
	int loaded = load(master, rc == ESC_OUTAGE ? &(struct esc_err){ 0 } : err);
	if (rc == ESC_OUTAGE)
		return esc_fail(err, rc, "%s", cause.msg);
	if (loaded < 0)
		return esc_fail(err, -ENOKEY, "cannot look for the master key");
	acquire_keyring(master, ret);
	return search(ret, purpose, wrapped, ret_key, err);
}

static bool cache_get(struct cache *cache, struct esc_str purpose, struct esc_str wrapped,
		      struct esc_key *ret) {
	ESC_LOCKED(&cache->mutex);
	if (!cache->keys)
		return false;
	const struct esc_digest of_purpose = esc_digest_of(purpose),
				of_wrapped = esc_digest_of(wrapped);
	int64_t now = esc_clock_monotonic();
	for (size_t i = 0; i < CACHED_KEYS_MAX; i++) {
		const struct cached_key *it = &cache->keys[i];
		if (it->expires > now && esc_digest_eq(&it->wrapped, &of_wrapped) &&
		    esc_digest_eq(&it->purpose, &of_purpose)) {
			*ret = it->key;
			return true;
		}
	}
	return false;
}

/* A full cache drops the key that expires first. */
static void cache_put(struct cache *cache, struct esc_str purpose, struct esc_str wrapped,
		      const struct esc_key *key, int64_t expires) {
	ESC_LOCKED(&cache->mutex);
	if (!cache->keys) {
		cache->keys = esc_secure_alloc(CACHE_BYTES);
		if (!cache->keys)
			return;
		memset(cache->keys, 0, CACHE_BYTES);
	}
	struct cached_key *slot = cache->keys;
	for (size_t i = 1; i < CACHED_KEYS_MAX; i++)
		if (cache->keys[i].expires < slot->expires)
			slot = &cache->keys[i];
	*slot = (struct cached_key){ .purpose = esc_digest_of(purpose),
				     .wrapped = esc_digest_of(wrapped),
				     .expires = expires };
	slot->key = *key;
}

int esc_master_unwrap(struct esc_master *master, struct esc_str purpose, struct esc_str wrapped,
		      struct esc_key *ret, struct esc_err *err) {
	if (cache_get(&master->cache, purpose, wrapped, ret))
		return 0;
	ESC_KEY_REF(ref);
	int64_t asked = esc_clock_monotonic();
	int rc = esc_master_find(master, purpose, wrapped, ret, &ref, err);
	if (rc == 0 && ref.master_key->lifetime)
		cache_put(&master->cache, purpose, wrapped, ret, asked + ref.master_key->lifetime);
	return rc;
}

void esc_master_expire_cache(struct esc_master *master, bool all) {
	struct cache *cache = &master->cache;
	int64_t time = all ? INT64_MAX : esc_clock_monotonic();
	ESC_LOCKED(&cache->mutex);
	for (size_t i = 0; cache->keys && i < CACHED_KEYS_MAX; i++)
		if (cache->keys[i].expires <= time)
			explicit_bzero(&cache->keys[i], sizeof(cache->keys[i]));
}
