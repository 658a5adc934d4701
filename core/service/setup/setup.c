#include "core/service/setup/setup.h"

#include <stdlib.h>

#include "core/base/thread.h"
#include "core/service/audit/audit.h"
#include "core/service/setup/local_backend.h"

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
		.repo = options->repo,
		.backend = options->backend ? options->backend : &esc_local_backend,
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
