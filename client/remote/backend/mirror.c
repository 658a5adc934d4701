#include "client/remote/backend/mirror.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/remote/backend/watch_threads.h"
#include "core/base/digest.h"

struct mirror {
	struct esc_source source;
	struct esc_mirror_options options;
	struct esc_catalog_cache catalog_cache;
	struct esc_change_queue change_queue;
	struct esc_watch_threads watch_threads;
	_Atomic uint64_t home_position;
	int64_t started;
};

static struct mirror *mirror_of(struct esc_source *source) {
	return (struct mirror *)source;
}

static struct esc_source *home_of(struct esc_source *source) {
	return mirror_of(source)->options.home;
}

/* What there is */

/* An org or a project has no identity in a service but its name. */
static int draft(struct esc_source *source, struct esc_record *record, struct esc_arena *arena,
		 struct esc_err *err) {
	(void)source, (void)arena, (void)err;
	memcpy(record->id.bytes, esc_digest_of(esc_str_of(record->name.text)).bytes,
	       sizeof(record->id.bytes));
	return 0;
}

static int find_folder(struct mirror *mirror, const struct esc_name *name, struct esc_record *ret,
		       struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_names inside = { 0 };
	/* An escfs may let a user into one that they cannot list. */
	int rc = mirror->source.poll_ttl
			 ? esc_catalog_cache_children(&mirror->catalog_cache, name, &scratch,
						      &inside, err)
			 : esc_catalog_cache_exists(&mirror->catalog_cache, name, err);
	*ret = (struct esc_record){ .name = *name,
				    .exists = rc > 0 || inside.count,
				    .created = mirror->started,
				    .modified = mirror->started };
	return rc < 0 ? rc : draft(&mirror->source, ret, NULL, err);
}

/* An escfs has no outline of one that is closed to the token, but lists it, as a mount would. */
static int find_environment(struct mirror *mirror, const struct esc_name *name,
			    struct esc_arena *arena, struct esc_record *ret, struct esc_err *err) {
	int rc = esc_catalog_cache_outline(&mirror->catalog_cache, name, arena, ret, err);
	if (rc != 0 || ret->exists || mirror->source.poll_ttl)
		return rc;
	rc = esc_catalog_cache_exists(&mirror->catalog_cache, name, err);
	if (rc <= 0)
		return rc;
	rc = esc_catalog_cache_outline(&mirror->catalog_cache, name, arena, ret,
				       err); /* it may just have been made */
	if (rc == 0 && !ret->exists)
		*ret = (struct esc_record){ .name = *name,
					    .exists = true,
					    .policy = { .uid = geteuid(), .gid = getegid() },
					    .created = mirror->started,
					    .modified = mirror->started,
					    .is_closed = true };
	return rc;
}

static int record(struct esc_source *source, const struct esc_name *name, struct esc_arena *arena,
		  struct esc_record *ret, struct esc_err *err) {
	struct esc_source *home = home_of(source);
	bool is_env = name->level == ESC_ENV;
	struct esc_record own = { 0 };
	int rc = is_env ? find_environment(mirror_of(source), name, arena, ret, err)
			: find_folder(mirror_of(source), name, ret, err);
	if (rc != 0 || ret->is_closed)
		return rc;
	if (home)
		rc = home->ops->record(home, name, arena, &own, err);
	if (rc != 0)
		return rc;
	ret->version = own.version;
	/* Pulumi Cloud does not tell of deleted names, but a policy kept here outlasts its
	 * environment. */
	ret->was_deleted |= is_env && !ret->exists && own.exists;
	ret->policy = (struct esc_policy){ .uid = geteuid(),
					   .gid = getegid(),
					   .mode = is_env ? 0700 : 0755 };
	/* What is made again under a name inherits nothing. */
	if (own.exists && esc_id_eq(&own.id, &ret->id)) {
		ret->exists |= !is_env;
		ret->policy = own.policy;
		ret->has_defaults = own.has_defaults;
		ret->defaults = own.defaults;
	}
	return 0;
}

static int children(struct esc_source *source, const struct esc_name *name, struct esc_arena *arena,
		    struct esc_names *ret, struct esc_err *err) {
	struct esc_source *home = home_of(source);
	struct esc_names own = { 0 }, all = { 0 };
	int rc = home && name->level < ESC_PROJECT
			 ? home->ops->children(home, name, arena, &own, err)
			 : 0;
	for (size_t i = 0; rc == 0 && i < own.count; i++)
		ESC_APPEND(arena, all.items, all.count, own.items[i]);
	if (rc == 0)
		rc = esc_catalog_cache_children(&mirror_of(source)->catalog_cache, name, arena,
						&all, err);
	if (rc != 0)
		return rc;
	if (all.items)
		qsort(all.items, all.count, sizeof(*all.items), esc_str_order);
	*ret = (struct esc_names){ all.items };
	for (size_t i = 0; all.items && i < all.count; i++)
		if (i == 0 || !esc_str_eq(all.items[i], ret->items[ret->count - 1]))
			ret->items[ret->count++] = all.items[i];
	return 0;
}

static int definition(struct esc_source *source, const struct esc_record *record, uint32_t revision,
		      struct esc_arena *arena, struct esc_str *ret, struct esc_err *err) {
	struct esc_stored stored;
	int rc = ESC_ASK(mirror_of(source)->options.conn, definition,
			 &((struct esc_ref){ record->name, { revision } }), false, arena, &stored,
			 err);
	if (rc != 0)
		return rc;
	if (!esc_id_eq(&stored.base.id, &record->id)) { /* and so not under the record's policy */
		source->ops->invalidate(source, &record->name);
		return -ENOENT;
	}
	*ret = stored.text;
	return 0;
}

static int cipher(struct esc_source *source, const struct esc_record *record,
		  struct esc_arena *arena, const struct esc_cipher **ret, struct esc_err *err) {
	(void)source, (void)arena, (void)ret;
	return esc_fail(err, -ENOKEY, "only the service has the key of %s", record->name.text);
}

static int history(struct esc_source *source, const struct esc_record *record, uint32_t first,
		   struct esc_arena *arena, struct esc_history *ret, struct esc_err *err) {
	int rc = ESC_ASK(mirror_of(source)->options.conn, history, &record->name, arena,
			 &(struct esc_record){ 0 }, ret, err);
	for (; rc == 0 && ret->count && ret->items->revision < first; ret->count--)
		ret->items++;
	return rc;
}

/* What this host keeps */

static int commit(struct esc_source *source, const struct esc_change *change, struct esc_err *err) {
	struct esc_source *home = home_of(source);
	return home ? home->ops->commit(home, change, err)
		    : esc_fail(err, -EROFS, "there is nowhere to keep a policy");
}

static int grants(struct esc_source *source, const struct esc_id *imported,
		  const struct esc_id *importer, struct esc_arena *arena, struct esc_grants *ret,
		  struct esc_err *err) {
	struct esc_source *home = home_of(source);
	*ret = (struct esc_grants){ 0 };
	return home ? home->ops->grants(home, imported, importer, arena, ret, err) : 0;
}

/* The service keeps the keys of its environments, so this host has notes of the store only. */
static int note(struct esc_source *source, const struct esc_record *record, struct esc_str name,
		struct esc_arena *arena, struct esc_note *ret, struct esc_err *err) {
	struct esc_source *home = home_of(source);
	*ret = (struct esc_note){ .name = name };
	return home && !record ? home->ops->note(home, NULL, name, arena, ret, err) : 0;
}

static int notes(struct esc_source *source, const struct esc_record *record, struct esc_str prefix,
		 struct esc_arena *arena, struct esc_notes *ret, struct esc_err *err) {
	struct esc_source *home = home_of(source);
	*ret = (struct esc_notes){ 0 };
	return home && !record ? home->ops->notes(home, NULL, prefix, arena, ret, err) : 0;
}

static int append_log(struct esc_source *source, const struct esc_event *events, size_t count,
		      struct esc_err *err) {
	struct esc_source *home = home_of(source);
	return home ? home->ops->log(home, events, count, err) : (int)count;
}

static int read_log(struct esc_source *source, int64_t since, esc_event_visitor *visit,
		    void *context, struct esc_err *err) {
	struct esc_source *home = home_of(source);
	return home ? home->ops->read_log(home, since, visit, context, err) : 0;
}

static int verify_log(struct esc_source *source, uint64_t *ret_count, struct esc_err *err) {
	struct esc_source *home = home_of(source);
	*ret_count = 0;
	return home ? home->ops->verify_log(home, ret_count, err) : 0;
}

static int expire_log(struct esc_source *source, int64_t before, struct esc_err *err) {
	struct esc_source *home = home_of(source);
	return home ? home->ops->expire_log(home, before, err) : 0;
}

/* News */

static bool moved(struct esc_source *source, uint64_t position) {
	struct mirror *mirror = mirror_of(source);
	struct esc_source *home = home_of(source);
	return (home && home->ops->moved(home, mirror->home_position)) ||
	       mirror->watch_threads.failure || mirror->change_queue.position != position;
}

static int changes(struct esc_source *source, uint64_t since, struct esc_arena *arena,
		   struct esc_changes *ret, struct esc_err *err) {
	struct mirror *mirror = mirror_of(source);
	struct esc_source *home = home_of(source);
	struct esc_changes own = { 0 };
	int rc = esc_watch_threads_check(&mirror->watch_threads, err);
	if (rc == 0 && home)
		rc = home->ops->changes(home, mirror->home_position, arena, &own, err);
	if (rc != 0)
		return rc;
	esc_change_queue_post(&mirror->change_queue, &own);
	mirror->home_position = own.position;
	esc_change_queue_take(&mirror->change_queue, since, arena, ret);
	return 0;
}

static int watch(struct esc_source *source, struct esc_err *err) {
	int fd = fcntl(mirror_of(source)->change_queue.bell, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? esc_fail_errno(err, "cannot make a descriptor") : fd;
}

static void invalidate(struct esc_source *source, const struct esc_name *name) {
	const struct esc_name org = esc_name_ancestor(name, ESC_ORG),
			      project = esc_name_ancestor(name, ESC_PROJECT);
	struct esc_str names[] = { esc_str_of(name->text), esc_str_of(project.text),
				   esc_str_of(org.text) };
	const struct esc_changes change = { .names = { names, ESC_COUNT(names) } };
	esc_catalog_cache_invalidate(&mirror_of(source)->catalog_cache, &change);
	esc_change_queue_post(&mirror_of(source)->change_queue, &change);
}

/* With a feed, it is news() that fails. */
static int failure(struct esc_source *source) {
	return source->poll_ttl ? mirror_of(source)->catalog_cache.failure : 0;
}

static void destroy(struct esc_source *source) {
	struct mirror *mirror = mirror_of(source);
	if (mirror->watch_threads.options)
		esc_watch_threads_stop(&mirror->watch_threads);
	esc_change_queue_close(&mirror->change_queue);
	esc_catalog_cache_clear(&mirror->catalog_cache);
	free(mirror);
}

int esc_mirror_open(const struct esc_mirror_options *options, struct esc_source **ret,
		    struct esc_err *err) {
	/* Callers do not test for NULL, so every operation must be here. */
	static const struct esc_source_ops ops = {
		.record = record,
		.children = children,
		.definition = definition,
		.cipher = cipher,
		.history = history,
		.grants = grants,
		.note = note,
		.notes = notes,
		.draft = draft,
		.commit = commit,
		.log = append_log,
		.read_log = read_log,
		.verify_log = verify_log,
		.expire_log = expire_log,
		.moved = moved,
		.changes = changes,
		.watch = watch,
		.invalidate = invalidate,
		.failure = failure,
		.destroy = destroy,
	};
	struct mirror *mirror = malloc(sizeof(*mirror));
	if (!mirror)
		return esc_fail_memory(err);
	/* Half, since the atlas and then the service each keep the list that long. */
	int64_t poll_ttl = options->conn->ops->wait_changes ? 0 : ESC_MAX(options->ttl / 2, 1);
	*mirror = (struct mirror){
		.source = { .ops = &ops, .poll_ttl = poll_ttl },
		.options = *options,
		.catalog_cache = { .conn = options->conn,
				   .list_life = poll_ttl ? poll_ttl : options->ttl,
				   .grace = poll_ttl ? poll_ttl + options->offline : 0,
				   .mutex = PTHREAD_MUTEX_INITIALIZER },
		.started = esc_clock_wall(),
	};
	int rc = esc_change_queue_open(&mirror->change_queue, err);
	if (rc == 0) {
		mirror->watch_threads =
			(struct esc_watch_threads){ .options = &mirror->options,
						    .catalog_cache = &mirror->catalog_cache,
						    .change_queue = &mirror->change_queue };
		rc = esc_watch_threads_start(&mirror->watch_threads, err);
	}
	if (rc == 0)
		*ret = &mirror->source;
	else
		destroy(&mirror->source);
	return rc;
}
