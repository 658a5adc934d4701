#include "core/service/runtime/catalog.h"

#include <unistd.h>

struct lookup {
	struct esc_service *service;
	const struct esc_name *name;
};

struct esc_record esc_catalog_root(const struct esc_service *service) {
	return (struct esc_record){
		.exists = true,
		.policy = { .uid = geteuid(), .gid = getegid(), .mode = 0755 },
		.created = service->started,
		.modified = service->started,
	};
}

static void set_expiry(const struct esc_service *service, struct esc_cached *item) {
	int64_t ttl = service->backend->poll_ttl;
	item->expires = ttl ? esc_clock_monotonic() + ttl : 0;
}

static int load_record(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct lookup *lookup = context;
	struct esc_service *service = lookup->service;
	struct esc_record *record = item->content;
	if (lookup->name->level == ESC_ROOT) {
		*record = esc_catalog_root(service);
		return 0;
	}
	set_expiry(service, item);
	int rc = service->backend->ops->record(service, lookup->name, &item->arena, record, err);
	item->is_miss = !record->exists;
	return rc;
}

int esc_catalog_record(struct esc_service *service, const struct esc_name *name,
		       enum esc_blocking blocking, struct esc_cached **ret, struct esc_err *err) {
	struct esc_str key = esc_str_of(name->text);
	struct esc_fetch fetch = { .key = key,
				   .owner = key,
				   .blocking = blocking,
				   .content_size = sizeof(struct esc_record),
				   .load = load_record,
				   .context = &(struct lookup){ service, name } };
	return esc_cache_get(&service->cache, &fetch, ret, err);
}

static int load_children(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct lookup *lookup = context;
	struct esc_service *service = lookup->service;
	set_expiry(service, item);
	return service->backend->ops->children(service, lookup->name, &item->arena, item->content,
					       err);
}

int esc_catalog_children(struct esc_service *service, const struct esc_name *name,
			 enum esc_blocking blocking, struct esc_cached **ret, struct esc_err *err) {
	char list[sizeof(name->text) + 1];
	char *end = stpcpy(list, name->text);
	*end++ = '/';
	struct esc_str key = { list, (size_t)(end - list) };
	struct esc_fetch fetch = { .key = key,
				   .owner = key,
				   .blocking = blocking,
				   .content_size = sizeof(struct esc_names),
				   .load = load_children,
				   .context = &(struct lookup){ service, name } };
	return esc_cache_get(&service->cache, &fetch, ret, err);
}

static int load_definition(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct esc_revision *revision = context;
	return revision->service->backend->ops->definition(revision, false, &item->arena,
							   item->content, err);
}

int esc_revision_fetch(struct esc_revision *revision, struct esc_fetch fetch,
		       enum esc_revision_kind kind, struct esc_cached **ret, struct esc_err *err) {
	struct esc_revision_key key = esc_revision_key(revision, kind);
	fetch.key = esc_revision_key_bytes(&key);
	fetch.owner = esc_str_of(revision->record->name.text);
	fetch.context = revision;
	return esc_cache_get(&revision->service->cache, &fetch, ret, err);
}

int esc_revision_definition(struct esc_revision revision, enum esc_blocking blocking,
			    struct esc_cached **ret, struct esc_err *err) {
	return esc_revision_fetch(&revision,
				  (struct esc_fetch){ .blocking = blocking,
						      .content_size = sizeof(struct esc_str),
						      .load = load_definition },
				  ESC_KEY_DEFINITION, ret, err);
}
