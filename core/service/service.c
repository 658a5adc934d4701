#include "core/service/service.h"

#include <stdlib.h>

#include "core/base/lock.h"
#include "core/service/catalog.h"
#include "core/service/state.h"

int esc_service_new(const struct esc_service_options *options, struct esc_service **ret,
		    struct esc_err *err) {
	struct esc_service *service = malloc(sizeof(*service));
	if (!service)
		return esc_fail_memory(err);
	*service = (struct esc_service){
		.source = options->source,
		.providers = options->providers,
		.report = options->report,
		.audit_retention = options->audit_retention,
		.rejections = { PTHREAD_MUTEX_INITIALIZER },
		.started = esc_clock_wall(),
		.catching_up = PTHREAD_MUTEX_INITIALIZER,
	};
	esc_cache_init(&service->cache);
	*ret = service;
	return 0;
}

void esc_service_free(struct esc_service *service) {
	if (!service)
		return;
	esc_cache_done(&service->cache);
	esc_rejections_done(&service->rejections);
	free(service);
}

void esc_service_report(const struct esc_service *service, const struct esc_err *err) {
	if (service->report)
		service->report(err->msg);
}

static void spread(struct esc_service *service, const struct esc_news *news) {
	ESC_AUTO(esc_name_set_done) struct esc_name_set owners = { 0 };
	bool some = esc_cache_outdate(&service->cache, news, &owners);
	if (!service->listener)
		return;
	if (!some)
		service->listener(service->listener_context, NULL);
	size_t cursor = 0;
	for (const char *name; some && (name = esc_map_next(&owners.map, &cursor));)
		service->listener(service->listener_context, name);
}

int esc_service_catch_up(struct esc_service *service, enum esc_patience patience,
			 struct esc_err *err) {
	struct esc_source *source = service->source;
	if (!source->ops->moved(source, service->position))
		return 0;
	if (patience == ESC_NO_WAIT)
		return -EWOULDBLOCK;

	ESC_LOCKED(&service->catching_up);
	ESC_ARENA(arena);
	struct esc_news news;
	int rc = source->ops->news(source, service->position, &arena, &news, err);
	if (rc < 0 || news.position == service->position)
		return rc;
	esc_catalog_add_lists(&news, &arena);
	spread(service, &news);
	service->position = news.position;
	return 0;
}

void esc_service_outdate(struct esc_service *service, struct esc_str name) {
	ESC_LOCKED(&service->catching_up);
	spread(service, &(struct esc_news){ .names = { &name, 1 } });
}

void esc_service_listen(struct esc_service *service, esc_listener *listener, void *context) {
	ESC_LOCKED(&service->catching_up);
	service->listener = listener;
	service->listener_context = context;
}

int esc_service_watch(struct esc_service *service, struct esc_err *err) {
	return service->source->ops->watch(service->source, err);
}
