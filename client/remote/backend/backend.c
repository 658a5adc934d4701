#include "client/remote/backend/backend.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/remote/backend/remote.h"
#include "core/base/digest.h"

/* An org or a project has no identity in a server but its name. */
static int init_record(struct esc_service *service, struct esc_record *record,
		       struct esc_arena *arena, struct esc_err *err) {
	(void)service, (void)arena, (void)err;
	memcpy(record->id.bytes, esc_digest_of(esc_str_of(record->name.text)).bytes,
	       sizeof(record->id.bytes));
	return 0;
}

static int find_folder(struct esc_remote *remote, const struct esc_name *name,
		       struct esc_record *ret, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_names inside = { 0 };
	int rc = remote->watch.hides_names ? esc_catalog_cache_exists(&remote->catalog, name, err)
					   : esc_catalog_cache_children(&remote->catalog, name,
									&scratch, &inside, err);
	*ret = (struct esc_record){ .name = *name,
				    .exists = rc > 0 || inside.count,
				    .created = remote->started,
				    .modified = remote->started };
	return rc < 0 ? rc : init_record(NULL, ret, NULL, err);
}

/* An escfs server has no outline of an environment that is closed to the token, but lists it. */
static int find_environment(struct esc_remote *remote, const struct esc_name *name,
			    struct esc_arena *arena, struct esc_record *ret, struct esc_err *err) {
	int rc = esc_catalog_cache_outline(&remote->catalog, name, arena, ret, err);
	if (rc != 0 || ret->exists || !remote->watch.hides_names)
		return rc;
	rc = esc_catalog_cache_exists(&remote->catalog, name, err);
	if (rc <= 0)
		return rc;
	rc = esc_catalog_cache_outline(&remote->catalog, name, arena, ret,
				       err); /* it may just have been made */
	if (rc == 0 && !ret->exists)
		*ret = (struct esc_record){ .name = *name,
					    .exists = true,
					    .policy = { .uid = geteuid(), .gid = getegid() },
					    .created = remote->started,
					    .modified = remote->started,
					    .is_closed = true };
	return rc;
}

static int record(struct esc_service *service, const struct esc_name *name, struct esc_arena *arena,
		  struct esc_record *ret, struct esc_err *err) {
	struct esc_repository *repo = service->repo;
	bool is_env = name->level == ESC_ENV;
	struct esc_record own = { 0 };
	int rc = is_env ? find_environment(esc_remote_of(service), name, arena, ret, err)
			: find_folder(esc_remote_of(service), name, ret, err);
	if (rc != 0 || ret->is_closed)
		return rc;
	rc = repo->ops->record(repo, name, arena, &own, err);
	if (rc != 0)
		return rc;
	ret->version = own.version;
	/* Pulumi Cloud does not tell of deleted names, but a policy kept here outlasts its
	 * environment. */
	ret->was_deleted |= is_env && !ret->exists && own.exists;
	ret->policy = (struct esc_policy){ .uid = geteuid(),
					   .gid = getegid(),
					   .mode = is_env ? 0700 : 0755 };
	/* A policy applies only to the id that it was set for, not to a successor of the same name.
	 */
	if (own.exists && esc_id_eq(&own.id, &ret->id)) {
		ret->exists |= !is_env;
		ret->policy = own.policy;
		ret->has_defaults = own.has_defaults;
		ret->defaults = own.defaults;
	}
	return 0;
}

static int children(struct esc_service *service, const struct esc_name *name,
		    struct esc_arena *arena, struct esc_names *ret, struct esc_err *err) {
	struct esc_repository *repo = service->repo;
	struct esc_names own = { 0 }, all = { 0 };
	int rc = name->level < ESC_PROJECT ? repo->ops->children(repo, name, arena, &own, err) : 0;
	for (size_t i = 0; rc == 0 && i < own.count; i++)
		ESC_APPEND(arena, all.items, all.count, own.items[i]);
	if (rc == 0)
		rc = esc_catalog_cache_children(&esc_remote_of(service)->catalog, name, arena, &all,
						err);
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

static int history(struct esc_service *service, const struct esc_record *record,
		   struct esc_arena *arena, struct esc_history *ret, struct esc_err *err) {
	struct esc_history_result result;
	int rc = ESC_CALL(esc_remote_of(service)->conn, esc_history_op, &record->name, &result,
			  .arena = arena, .err = err);
	*ret = result.history;
	return rc;
}

static int definition(const struct esc_revision *revision, bool decrypt, struct esc_arena *arena,
		      struct esc_str *ret, struct esc_err *err) {
	int rc = esc_remote_definition(revision, decrypt, arena, ret, err);
	return rc == -EACCES && esc_remote_check_superseded(revision, err) < 0 ? -ESTALE : rc;
}

static int referrers(struct esc_service *service, const struct esc_record *record,
		     struct esc_arena *arena, struct esc_referrers *ret, struct esc_err *err) {
	return ESC_CALL(esc_remote_of(service)->conn, esc_referrers_op,
			&(struct esc_referrers_args){ .name = record->name }, ret, .arena = arena,
			.err = err);
}

static bool has_changed(struct esc_service *service, uint64_t position) {
	struct esc_remote *remote = esc_remote_of(service);
	return service->repo->ops->has_changed(service->repo, remote->repo_position) ||
	       remote->watch.failure || remote->queue.position != position;
}

static int changes(struct esc_service *service, uint64_t since, struct esc_arena *arena,
		   struct esc_changes *ret, struct esc_err *err) {
	struct esc_remote *remote = esc_remote_of(service);
	struct esc_changes own = { 0 };
	int rc = esc_watch_threads_check(&remote->watch, err);
	if (rc == 0)
		rc = service->repo->ops->changes(service->repo, remote->repo_position, arena, &own,
						 err);
	if (rc != 0)
		return rc;
	esc_change_queue_post(&remote->queue, &own);
	remote->repo_position = own.position;
	esc_change_queue_take(&remote->queue, since, arena, ret);
	return 0;
}

static int watch(struct esc_service *service, struct esc_err *err) {
	int fd = fcntl(esc_remote_of(service)->queue.event, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? esc_fail_errno(err, "cannot make a descriptor") : fd;
}

/* With a change feed, it is changes() that fails. */
static struct esc_backend_health health(struct esc_service *service) {
	return (struct esc_backend_health){
		.failure = service->backend->poll_ttl ? esc_remote_of(service)->catalog.failure : 0
	};
}

static const struct esc_backend_ops ops = {
	.record = record,
	.children = children,
	.history = history,
	.init_record = init_record,
	.definition = definition,
	.snapshot = esc_remote_snapshot,
	.referrers = referrers,
	.change = esc_remote_change,
	.finish_create = esc_remote_finish_create,
	.has_changed = has_changed,
	.changes = changes,
	.watch = watch,
	.health = health,
};

int esc_remote_open(const struct esc_remote_options *options, struct esc_backend **ret,
		    struct esc_err *err) {
	struct esc_remote *remote = malloc(sizeof(*remote));
	if (!remote)
		return esc_fail_memory(err);
	*remote = (struct esc_remote){
		.backend = { .ops = &ops, .uses_token = true },
		.conn = options->conn,
		.catalog = { .conn = options->conn,
			     .list_ttl = options->ttl,
			     .mutex = PTHREAD_MUTEX_INITIALIZER },
		.watch = { .options = *options,
			   .poll_ttl = &remote->backend.poll_ttl,
			   .hides_names = true,
			   .catalog = &remote->catalog,
			   .queue = &remote->queue,
			   .stop = -1,
			   .local_changes = -1,
			   .mutex = PTHREAD_MUTEX_INITIALIZER },
		.started = esc_clock_wall(),
	};
	int rc = esc_change_queue_open(&remote->queue, err);
	if (rc == 0)
		rc = esc_watch_threads_start(&remote->watch, err);
	if (rc == 0)
		*ret = &remote->backend;
	else
		esc_remote_free(&remote->backend);
	return rc;
}

void esc_remote_free(struct esc_backend *backend) {
	struct esc_remote *remote = (struct esc_remote *)backend;
	if (!remote)
		return;
	esc_watch_threads_stop(&remote->watch);
	esc_change_queue_close(&remote->queue);
	esc_catalog_cache_clear(&remote->catalog);
	free(remote);
}
