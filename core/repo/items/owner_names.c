
#include <stdlib.h>

#include "core/base/lock.h"
#include "core/base/thread.h"
#include "core/model/idmap.h"
#include "core/repo/items/layout.h"
#include "core/repo/items/owners.h"

#define LOOK_INTERVAL ESC_SECOND
/* For accounts that are not in this host's files. */
#define IDMAP_LIFE (60 * ESC_SECOND)

/* A record's version and a position in the feed are good for one edition of the roster, which they
 * carry in bits that no engine reaches. */
enum {
	GENERATION_SHIFT = 48,
	EDITIONS = 0x7fff,
};

/* The store keeps its place, and is given these operations for its engine's. */
struct sharing {
	struct esc_store_ops ops;
	const struct esc_store_ops *engine;
	struct esc_store *store;

	pthread_mutex_t mutex;
	pthread_cond_t stopped;
	pthread_t lookout;
	bool has_lookout, is_stopping;
	uint64_t announced; /* the edition that watchers have been woken for */
};

static struct sharing *sharing_of(const struct esc_store *store) {
	return (struct sharing *)store->ops;
}

static uint64_t generation_bits(void) {
	return (esc_idmap_generation() & EDITIONS) << GENERATION_SHIFT;
}

static uint64_t bare(uint64_t number) {
	return number & ((UINT64_C(1) << GENERATION_SHIFT) - 1);
}

static bool is_outdated(uint64_t number, uint64_t generation) {
	return number != (bare(number) | generation);
}

static bool has_generation(struct esc_str key, uint64_t version) {
	return version && esc_str_starts(key, ESC_RECORD_PREFIX);
}

static int get(struct esc_store *store, struct esc_str key, struct esc_arena *arena,
	       struct esc_item *ret, struct esc_err *err) {
	int rc = sharing_of(store)->engine->get(store, key, arena, ret, err);
	if (rc == 0 && has_generation(key, ret->version))
		ret->version |= generation_bits();
	return rc;
}

static int scan(struct esc_store *store, const struct esc_scan *wanted, struct esc_arena *arena,
		struct esc_items *ret, struct esc_err *err) {
	int rc = sharing_of(store)->engine->scan(store, wanted, arena, ret, err);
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
		esc_idmap_refresh(IDMAP_LIFE);
	for (size_t i = 0; i < given->write_count; i++) {
		struct esc_write write = given->writes[i];
		int rc = write.kind == ESC_PUT ? esc_owners_convert(write.key, &write.value,
								    ESC_BY_NAME, &arena, err)
					       : 0;
		if (rc < 0)
			return rc;
		esc_commit_write(&named, &arena, write);
	}
	/* The numbers that were read under another edition may stand for other names by now. */
	for (size_t i = 0; i < given->guard_count; i++) {
		struct esc_guard guard = given->guards[i];
		if (has_generation(guard.key, guard.version)) {
			*ret_guard = i;
			if (is_outdated(guard.version, generation_bits()))
				return ESC_CAS_FAILED;
			guard.version = bare(guard.version);
		}
		esc_commit_guard(&named, &arena, guard.key, guard.version);
	}
	return arena.exhausted ? esc_fail_memory(err)
			       : sharing_of(store)->engine->commit(store, &named, ret_guard, err);
}

static bool moved(struct esc_store *store, uint64_t position) {
	return is_outdated(position, generation_bits()) ||
	       sharing_of(store)->engine->moved(store, bare(position));
}

static int changes(struct esc_store *store, uint64_t since, struct esc_arena *arena,
		   struct esc_changed_keys *ret, struct esc_err *err) {
	uint64_t generation = generation_bits();
	int rc = sharing_of(store)->engine->changes(store, bare(since), arena, ret, err);
	if (rc == 0) {
		ret->everything |= is_outdated(since, generation);
		ret->position |= generation;
	}
	return rc;
}

/* The kernel refuses a new user from what it has cached, so a mount has to be told. Its descriptor
 * is the engine's, which only a commit makes readable; this one changes nothing. */
static int wake_watchers(struct sharing *self) {
	ESC_ARENA(arena);
	struct esc_write write = { .kind = ESC_REMOVE,
				   .key = esc_layout_grant_changes(&arena, &(struct esc_name){ 0 }),
				   .announced = true };
	struct esc_commit nothing = { .writes = &write, .write_count = 1 };
	return arena.exhausted ? -ENOMEM
			       : self->engine->commit(self->store, &nothing, &(size_t){ 0 },
						      &(struct esc_err){ 0 });
}

/* False when it is time to stop. */
static bool rest(struct sharing *self) {
	ESC_LOCKED(&self->mutex);
	if (!self->is_stopping)
		(void)esc_wait_until(&self->stopped, &self->mutex,
				     esc_clock_steady() + LOOK_INTERVAL);
	return !self->is_stopping;
}

static void *look_out(void *context) {
	struct sharing *self = context;
	while (rest(self)) {
		esc_idmap_refresh(IDMAP_LIFE);
		uint64_t generation = esc_idmap_generation();
		if (generation != self->announced && wake_watchers(self) == 0)
			self->announced = generation;
	}
	return NULL;
}

/* Only a process that watches lives long enough to need it. */
static int post_lookout(struct sharing *self, struct esc_err *err) {
	ESC_LOCKED(&self->mutex);
	if (self->has_lookout)
		return 0;
	int rc = esc_thread_start(&self->lookout, look_out, self, err);
	self->has_lookout = rc == 0;
	return rc;
}

static int watch(struct esc_store *store, struct esc_err *err) {
	int rc = post_lookout(sharing_of(store), err);
	return rc < 0 ? rc : sharing_of(store)->engine->watch(store, err);
}

static void destroy(struct esc_store *store) {
	struct sharing *self = sharing_of(store);
	if (self->has_lookout) {
		pthread_mutex_lock(&self->mutex);
		self->is_stopping = true;
		pthread_cond_signal(&self->stopped);
		pthread_mutex_unlock(&self->mutex);
		pthread_join(self->lookout, NULL);
	}
	store->ops = self->engine;
	free(self);
	esc_store_free(store);
}

int esc_repo_share(struct esc_source *source, struct esc_err *err) {
	struct esc_store *store = esc_repo_of(source)->store;
	if (!store->is_shared)
		return 0;
	struct sharing *self = malloc(sizeof(*self));
	if (!self)
		return esc_fail_memory(err);
	*self = (struct sharing){ .ops = *store->ops,
				  .engine = store->ops,
				  .store = store,
				  .mutex = PTHREAD_MUTEX_INITIALIZER,
				  .stopped = PTHREAD_COND_INITIALIZER };
	self->ops.get = get;
	self->ops.scan = scan;
	self->ops.commit = commit;
	self->ops.moved = moved;
	self->ops.changes = changes;
	self->ops.watch = watch;
	self->ops.destroy = destroy;
	store->ops = &self->ops;
	source->is_shared = true;
	return 0;
}
