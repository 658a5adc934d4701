#include "core/service/runtime/service.h"

#include <stdlib.h>

#include "core/base/lock.h"
#include "core/service/audit/audit.h"
#include "core/service/runtime/catalog.h"
#include "core/service/runtime/state.h"
#include "core/service/token/token_list.h"

static int audit_call(const struct esc_invocation *call, const struct esc_caller *caller,
		      int outcome, const char *reason, struct esc_err *err) {
	if (outcome < 0) {
		struct esc_err line = { 0 };
		esc_err_prefix(&line, "the provider %s of %s failed: %s",
			       ESC_QUOTE_TEXT(call->name), call->declarer.name.text, reason);
		esc_service_report(call->service, &line);
	}
	const struct esc_id subjects[] = { call->declarer.id, call->root.id };
	struct esc_event event = esc_event_of(
		caller, "provider", esc_str_of(call->declarer.name.text), outcome ? -EIO : 0);
	event.detail = esc_str_of(call->name);
	event.subjects = (struct esc_ids){ subjects, esc_id_eq(subjects, subjects + 1) ? 1 : 2 };
	return esc_audit_record(call->service, &event, ESC_BLOCKING, err);
}

static void announce_answer(struct esc_service *service, bool failed) {
	ESC_LOCKED(&service->listening);
	if (service->listener.answered)
		service->listener.answered(service->listener.context, failed);
}

int esc_service_new(const struct esc_service_options *options, struct esc_service **ret,
		    struct esc_err *err) {
	struct esc_service *service = malloc(sizeof(*service));
	if (!service)
		return esc_fail_memory(err);
	*service = (struct esc_service){
		.source = options->source,
		.upstream = options->upstream,
		.providers = options->providers,
		.leases = esc_leases_new(options->leases,
					 (struct esc_lease_hooks){ .service = service,
								   .audit_call = audit_call,
								   .ended = announce_answer }),
		.issuer = options->issuer,
		.report = options->report,
		.audit_retention = options->audit_retention,
		.loss_directory = options->loss_directory,
		.write_errors = { PTHREAD_MUTEX_INITIALIZER },
		.started = esc_clock_wall(),
		.syncing = PTHREAD_MUTEX_INITIALIZER,
		.listening = PTHREAD_MUTEX_INITIALIZER,
	};
	if (!service->leases) {
		free(service);
		return esc_fail_memory(err);
	}
	esc_cache_init(&service->cache);
	*ret = service;
	return 0;
}

void esc_service_free(struct esc_service *service) {
	if (!service)
		return;
	esc_leases_free(&service->leases);
	esc_cache_done(&service->cache);
	esc_write_errors_done(&service->write_errors);
	free(service);
}

void esc_service_report(const struct esc_service *service, const struct esc_err *err) {
	if (service->report)
		service->report(err->msg);
}

void esc_service_abandon_calls(struct esc_service *service) {
	esc_leases_abandon(service->leases);
}

uint64_t esc_service_evaluations(const struct esc_service *service) {
	return service->evaluations;
}

void esc_service_visit_leases(struct esc_service *service,
			      void (*visit)(void *context, const struct esc_lease_summary *lease),
			      void *context) {
	esc_leases_visit(service->leases, visit, context);
}

void esc_service_announce(struct esc_service *service, const char *name) {
	ESC_LOCKED(&service->listening);
	if (service->listener.changed)
		service->listener.changed(service->listener.context, name);
}

static void spread(struct esc_service *service, const struct esc_changes *changes) {
	ESC_AUTO(esc_name_set_done) struct esc_name_set owners = { 0 };
	bool some = esc_cache_invalidate(&service->cache, changes, &owners);
	if (!some)
		esc_service_announce(service, NULL);
	size_t cursor = 0;
	for (const char *name; some && (name = esc_map_next(&owners.map, &cursor));)
		esc_service_announce(service, name);
}

int esc_service_sync(struct esc_service *service, enum esc_blocking blocking, struct esc_err *err) {
	struct esc_source *source = service->source;
	if (!source->ops->moved(source, service->position))
		return 0;
	if (blocking == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;

	ESC_LOCKED(&service->syncing);
	ESC_ARENA(arena);
	struct esc_changes changes;
	int rc = source->ops->changes(source, service->position, &arena, &changes, err);
	if (rc < 0 || changes.position == service->position)
		return rc;
	esc_catalog_add_lists(&changes, &arena);
	esc_token_lists_invalidate(service, &changes);
	spread(service, &changes);
	service->position = changes.position;
	return 0;
}

void esc_service_invalidate(struct esc_service *service, struct esc_str name) {
	ESC_LOCKED(&service->syncing);
	spread(service, &(struct esc_changes){ .names = { &name, 1 } });
}

void esc_service_listen(struct esc_service *service, const struct esc_listener *listener) {
	ESC_LOCKED(&service->listening);
	service->listener = listener ? *listener : (struct esc_listener){ 0 };
}

uint64_t esc_service_position(const struct esc_service *service) {
	return service->position;
}

int esc_service_watch(struct esc_service *service, struct esc_err *err) {
	return service->source->ops->watch(service->source, err);
}

int esc_service_upstream_failure(struct esc_service *service) {
	return service->upstream ? service->source->ops->failure(service->source) : 0;
}

int esc_service_probe(struct esc_service *service, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_note absent;
	return service->source->ops->note(service->source, NULL, ESC_STR("probe"), &arena, &absent,
					  err);
}
