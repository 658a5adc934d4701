/* Wraps a shared store, so that it keeps owners by name and notices when the names change
 * meaning. */

#include <stdlib.h>

#include "core/base/thread.h"
#include "core/model/idmap.h"
#include "core/repo/items/owners.h"

#define POLL_INTERVAL ESC_SECOND
/* For accounts that are not in this host's files. */
#define IDMAP_TTL (60 * ESC_SECOND)

/* A record's version and a position in the feed are valid for one generation of the idmap, which
 * they carry in high bits that no store uses. */
enum {
	GENERATION_SHIFT = 48,
	GENERATION_MASK = 0x7fff,
};

/* The store keeps its address, and only its table of operations is replaced. */
struct named_store {
	struct esc_store_ops ops;
	const struct esc_store_ops *engine;
	struct esc_store *store;

	pthread_mutex_t mutex;
	pthread_cond_t stopped;
	pthread_t poller;
	bool has_poller, is_stopping;
	uint64_t announced; /* the generation that watchers were last woken for */
};

static struct named_store *named_store_of(const struct esc_store *store) {
	return (struct named_store *)store->ops;
}

static uint64_t generation_bits(void) {
	return (esc_idmap_generation() & GENERATION_MASK) << GENERATION_SHIFT;
}

static uint64_t without_generation(uint64_t number) {
	return number & ((UINT64_C(1) << GENERATION_SHIFT) - 1);
}

static bool is_stale(uint64_t number, uint64_t generation) {
	return number != (without_generation(number) | generation);
}

static bool has_generation(struct esc_str key, uint64_t version) {
	return version && esc_str_starts(key, ESC_RECORD_PREFIX);
}

static int get(struct esc_store *store, struct esc_str key, struct esc_arena *arena,
	       struct esc_item *ret, struct esc_err *err) {
	int rc = named_store_of(store)->engine->get(store, key, arena, ret, err);
	if (rc == 0 && has_generation(key, ret->version))
		ret->version |= generation_bits();
	return rc;
}

static int scan(struct esc_store *store, const struct esc_scan *wanted, struct esc_arena *arena,
		struct esc_items *ret, struct esc_err *err) {
	int rc = named_store_of(store)->engine->scan(store, wanted, arena, ret, err);
	for (size_t i = 0; rc == 0 && i < ret->count; i++)
		if (has_generation(ret->items[i].key, ret->items[i].version))
			ret->items[i].version |= generation_bits();
	return rc;
}

static bool names_owners(const struct esc_commit *commit) {
	for (size_t i = 0; i < commit->write_count; i++)
		if (commit->writes[i].kind == ESC_PUT &&
		    esc_owners_may_be_at(commit->writes[i].key))
			return true;
	return false;
}

static int commit(struct esc_store *store, const struct esc_commit *given, size_t *ret_guard,
		  struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_commit named = { 0 };
	if (names_owners(given))
		esc_idmap_refresh(IDMAP_TTL);
	for (size_t i = 0; i < given->write_count; i++) {
		struct esc_write write = given->writes[i];
		int rc = write.kind == ESC_PUT ? esc_owners_convert(write.key, &write.value,
								    ESC_BY_NAME, &arena, err)
					       : 0;
		if (rc < 0)
			return rc;
		esc_commit_write(&named, &arena, write);
	}
	/* Ids that were read under another generation may stand for other names by now. */
	for (size_t i = 0; i < given->guard_count; i++) {
		struct esc_guard guard = given->guards[i];
		if (has_generation(guard.key, guard.version)) {
			*ret_guard = i;
			if (is_stale(guard.version, generation_bits()))
				return ESC_CAS_FAILED;
			guard.version = without_generation(guard.version);
		}
		esc_commit_guard(&named, &arena, guard.key, guard.version);
	}
	return arena.exhausted
		       ? esc_fail_memory(err)
		       : named_store_of(store)->engine->commit(store, &named, ret_guard, err);
}

static bool has_changed(struct esc_store *store, uint64_t position) {
	return is_stale(position, generation_bits()) ||
	       named_store_of(store)->engine->has_changed(store, without_generation(position));
}

static int changes(struct esc_store *store, uint64_t since, struct esc_arena *arena,
		   struct esc_changed_keys *ret, struct esc_err *err) {
	uint64_t generation = generation_bits();
	int rc = named_store_of(store)->engine->changes(store, without_generation(since), arena,
							ret, err);
	if (rc == 0) {
		ret->everything |= is_stale(since, generation);
		ret->position |= generation;
	}
	return rc;
}

/* The kernel would refuse a new user from its cache, so a mount has to be woken. Only a commit
 * makes the store's watch descriptor readable, so this makes one that changes nothing. */
static int wake_watchers(struct named_store *self) {
	ESC_ARENA(arena);
	struct esc_commit nothing = { 0 };
	esc_commit_announce(&nothing, &arena,
			    esc_layout_grant_changes(&arena, &(struct esc_name){ 0 }));
	return arena.exhausted ? -ENOMEM
			       : self->engine->commit(self->store, &nothing, &(size_t){ 0 },
						      &(struct esc_err){ 0 });
}

/* False when it is time to stop. */
static bool wait_interval(struct named_store *self) {
	ESC_LOCKED(&self->mutex);
	if (!self->is_stopping)
		(void)esc_wait_until(&self->stopped, &self->mutex,
				     esc_clock_monotonic() + POLL_INTERVAL);
	return !self->is_stopping;
}

static void *poll_idmap(void *context) {
	struct named_store *self = context;
	while (wait_interval(self)) {
		esc_idmap_refresh(IDMAP_TTL);
		uint64_t generation = esc_idmap_generation();
		if (generation != self->announced && wake_watchers(self) == 0)
			self->announced = generation;
	}
	return NULL;
}

/* Only a process that watches the store lives long enough to need the polling thread. */
static int start_poller(struct named_store *self, struct esc_err *err) {
	ESC_LOCKED(&self->mutex);
	if (self->has_poller)
		return 0;
	int rc = esc_thread_start(&self->poller, poll_idmap, self, err);
	self->has_poller = rc == 0;
	return rc;
}

static int watch(struct esc_store *store, struct esc_err *err) {
	int rc = start_poller(named_store_of(store), err);
	return rc < 0 ? rc : named_store_of(store)->engine->watch(store, err);
}

static void destroy(struct esc_store *store) {
	struct named_store *self = named_store_of(store);
	if (self->has_poller) {
		pthread_mutex_lock(&self->mutex);
		self->is_stopping = true;
		pthread_cond_signal(&self->stopped);
		pthread_mutex_unlock(&self->mutex);
		pthread_join(self->poller, NULL);
	}
	store->ops = self->engine;
	free(self);
	esc_store_free(store);
}

int esc_repo_store_owners_by_name(struct esc_repository *repository, struct esc_err *err) {
	struct esc_store *store = esc_repo_of(repository)->store;
	if (!store->is_shared)
		return 0;
	struct named_store *self = malloc(sizeof(*self));
	if (!self)
		return esc_fail_memory(err);
	*self = (struct named_store){ .ops = *store->ops,
				      .engine = store->ops,
				      .store = store,
				      .mutex = PTHREAD_MUTEX_INITIALIZER,
				      .stopped = PTHREAD_COND_INITIALIZER };
	self->ops.get = get;
	self->ops.scan = scan;
	self->ops.commit = commit;
	self->ops.has_changed = has_changed;
	self->ops.changes = changes;
	self->ops.watch = watch;
	self->ops.destroy = destroy;
	store->ops = &self->ops;
	repository->is_shared = true;
	return 0;
}
