#include "core/service/runtime/catalog.h"

#include <unistd.h>

struct wanted {
	struct esc_service *service;
	const struct esc_name *name;
};

struct esc_record esc_catalog_top(const struct esc_service *service) {
	return (struct esc_record){
		.exists = true,
		.policy = { .uid = geteuid(), .gid = getegid(), .mode = 0755 },
		.created = service->started,
		.modified = service->started,
	};
}

static void limit_trust(const struct esc_source *source, struct esc_cached *item) {
	item->expires = source->poll_ttl ? esc_clock_steady() + source->poll_ttl : 0;
}

static int load_record(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct wanted *wanted = context;
	struct esc_source *source = wanted->service->source;
	struct esc_record *record = ESC_NEW(&item->arena, struct esc_record, 1);
	if (!record)
		return esc_fail_memory(err);
	item->content = record;
	if (wanted->name->level == ESC_ROOT) {
		*record = esc_catalog_top(wanted->service);
		return 0;
	}
	limit_trust(source, item);
	int rc = source->ops->record(source, wanted->name, &item->arena, record, err);
	item->is_miss = !record->exists;
	return rc;
}

int esc_catalog_record(struct esc_service *service, const struct esc_name *name,
		       enum esc_blocking blocking, struct esc_cached **ret, struct esc_err *err) {
	struct esc_str key = esc_str_of(name->text);
	struct esc_fetch fetch = { .key = key,
				   .owner = key,
				   .blocking = blocking,
				   .load = load_record,
				   .context = &(struct wanted){ service, name } };
	return esc_cache_get(&service->cache, &fetch, ret, err);
}

static int load_children(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct wanted *wanted = context;
	struct esc_source *source = wanted->service->source;
	item->content = ESC_NEW(&item->arena, struct esc_names, 1);
	if (!item->content)
		return esc_fail_memory(err);
	limit_trust(source, item);
	return source->ops->children(source, wanted->name, &item->arena, item->content, err);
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
				   .load = load_children,
				   .context = &(struct wanted){ service, name } };
	return esc_cache_get(&service->cache, &fetch, ret, err);
}

void esc_catalog_add_lists(struct esc_changes *changes, struct esc_arena *arena) {
	struct esc_names names = { ESC_NEW(arena, struct esc_str, 2 * changes->names.count) };
	for (size_t i = 0; names.items && i < changes->names.count; i++) {
		struct esc_str name = changes->names.items[i];
		const char *slash = memrchr(name.ptr, '/', name.len);
		names.items[names.count++] = name;
		names.items[names.count++] =
			slash ? esc_str_slice(name, 0, (size_t)(slash + 1 - name.ptr))
			      : ESC_STR("/");
	}
	changes->everything |= !names.items;
	changes->names = names;
}
