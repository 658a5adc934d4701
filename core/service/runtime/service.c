#include "core/service/runtime/service.h"

#include "core/base/thread.h"

void esc_service_report(const struct esc_service *service, const struct esc_err *err) {
	if (service->report)
		service->report(err->msg);
}

void esc_service_abandon_calls(struct esc_service *service) {
	esc_leases_abandon(service->leases);
}

void esc_service_announce(struct esc_service *service, const char *name) {
	ESC_LOCKED(&service->listening);
	if (service->listener.changed)
		service->listener.changed(service->listener.context, name);
}

/* A change to a name also changes the list of its parent's children. */
static void add_parent_lists(struct esc_changes *changes, struct esc_arena *arena) {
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

static void invalidate(struct esc_service *service, const struct esc_changes *changes) {
	ESC_AUTO(esc_name_set_done) struct esc_name_set owners = { 0 };
	bool some = esc_cache_invalidate(&service->cache, changes, &owners);
	if (!some)
		esc_service_announce(service, NULL);
	size_t cursor = 0;
	for (const char *name; some && (name = esc_map_next(&owners.map, &cursor));)
		esc_service_announce(service, name);
}

int esc_service_sync(struct esc_service *service, enum esc_blocking blocking, struct esc_err *err) {
	if (!service->backend->ops->has_changed(service, service->position))
		return 0;
	if (blocking == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;

	ESC_LOCKED(&service->syncing);
	ESC_ARENA(arena);
	struct esc_changes changes;
	int rc = service->backend->ops->changes(service, service->position, &arena, &changes, err);
	if (rc < 0 || changes.position == service->position)
		return rc;
	add_parent_lists(&changes, &arena);
	invalidate(service, &changes);
	service->position = changes.position;
	return 0;
}

void esc_service_invalidate(struct esc_service *service, struct esc_str name) {
	ESC_LOCKED(&service->syncing);
	invalidate(service, &(struct esc_changes){ .names = { &name, 1 } });
}

void esc_service_listen(struct esc_service *service, const struct esc_listener *listener) {
	ESC_LOCKED(&service->listening);
	service->listener = listener ? *listener : (struct esc_listener){ 0 };
}

int esc_service_watch(struct esc_service *service, struct esc_err *err) {
	return service->backend->ops->watch(service, err);
}

int esc_service_probe(struct esc_service *service, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_metadata_item absent;
	return ESC_REPO_CALL(service, metadata, NULL, ESC_STR("probe"), &arena, &absent, err);
}
