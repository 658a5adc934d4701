#include "core/service/audit/audit.h"

#include "core/base/clock.h"
#include "core/service/audit/loss.h"
#include "core/service/audit/queue.h"
#include "core/service/txn/authz.h"

static const char *outcome_name(int outcome) {
	if (outcome == -EACCES || outcome == -EPERM)
		return "denied";
	return outcome < 0 ? "error" : "ok";
}

struct esc_event esc_event_of(const struct esc_caller *caller, const char *kind,
			      struct esc_str path, int outcome) {
	return (struct esc_event){
		.time = esc_clock_wall(),
		.count = 1,
		.kind = esc_str_of(kind),
		.outcome = esc_str_of(outcome_name(outcome)),
		.uid = caller->uid,
		.gid = caller->gid,
		.pid = caller->pid,
		.exe = esc_str_of(caller->exe ? caller->exe : ""),
		.path = path,
	};
}

bool esc_event_can_be_refused(const struct esc_event *event) {
	return esc_event_is_read(event) && esc_str_is(event->outcome, "ok");
}

int esc_audit_record(struct esc_service *service, const struct esc_event *event,
		     enum esc_blocking blocking, struct esc_err *err) {
	if (service->audit_queue)
		return esc_audit_queue_add(service->audit_queue, event, blocking, err);
	if (blocking == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;
	int rc = service->source->ops->log(service->source, event, 1, err);
	if (rc < 0 && !esc_event_can_be_refused(event))
		esc_loss_note(service->loss_directory);
	return rc < 0 ? esc_fail(err, rc, "cannot write to the audit log") : 0;
}

int esc_audit_outcome(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_event *event, int outcome, struct esc_err *err) {
	if (outcome == 0)
		return esc_audit_record(service, event, esc_blocking_of(caller), err);
	if (!caller->is_nonblocking)
		(void)esc_audit_record(service, event, ESC_BLOCKING, &(struct esc_err){ 0 });
	return outcome;
}

struct filter {
	struct esc_service *service;
	const struct esc_caller *caller;
	struct esc_arena arena;
	struct esc_map ids;
	const char *below; /* any event at this name or under it; NULL for none */
	esc_event_visitor *visit;
	void *context;
};

static void filter_done(struct filter *filter) {
	esc_map_done(&filter->ids);
	esc_arena_done(&filter->arena);
}

static struct esc_str bytes_of(const struct esc_id *id) {
	return (struct esc_str){ (const char *)id->bytes, sizeof(id->bytes) };
}

static int gather_ids(struct filter *filter, const struct esc_name *name, struct esc_err *err) {
	ESC_HELD(held);
	int rc = esc_catalog_record(filter->service, name, ESC_BLOCKING, &held, err);
	if (rc < 0)
		return rc;
	const struct esc_record *record = held->content;
	if (record->exists && esc_policy_is_admin(&record->policy, filter->caller) &&
	    (esc_map_put(&filter->ids, esc_arena_copy(&filter->arena, bytes_of(&record->id)),
			 filter) < 0 ||
	     filter->arena.exhausted))
		return esc_fail_memory(err);
	if (name->level == ESC_ENV)
		return 0;

	ESC_HELD(list);
	rc = esc_catalog_children(filter->service, name, ESC_BLOCKING, &list, err);
	if (rc < 0)
		return rc;
	const struct esc_names *children = list->content;
	for (size_t i = 0; rc == 0 && i < children->count; i++) {
		struct esc_name child = *name;
		rc = esc_name_append(&child, children->items[i], err);
		if (rc == 0)
			rc = gather_ids(filter, &child, err);
	}
	return rc;
}

static int visit_if_shown(void *context, const struct esc_event *event) {
	const struct filter *filter = context;
	/* A gap may hide an event about anything. */
	bool shown = esc_str_is(event->kind, ESC_EVENT_GAP) ||
		     (filter->below && esc_event_is_below(event, filter->below));
	for (size_t i = 0; !shown && i < event->subjects.count; i++)
		shown = esc_map_get(&filter->ids, bytes_of(&event->subjects.items[i]));
	return shown ? filter->visit(filter->context, event) : 0;
}

/* So that a server's client finds its own last open. A log that takes no more can still be read. */
static void write_audit_queue(struct esc_service *service, bool owns_store) {
	struct esc_err ignored = { 0 };
	if (service->audit_queue)
		(void)(owns_store ? esc_audit_queue_flush(service, &ignored)
				  : esc_audit_queue_flush_listed(service, &ignored));
}

int esc_audit_read(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, int64_t since, esc_event_visitor *visit,
		   void *context, struct esc_err *err) {
	ESC_AUTO(filter_done)
	struct filter filter = {
		.service = service, .caller = caller, .visit = visit, .context = context
	};
	ESC_HELD(held);
	int rc = esc_service_sync(service, ESC_BLOCKING, err);
	if (rc == 0)
		rc = esc_authz_reach(service, caller, name, &held, err);
	if (rc != 0)
		return rc;

	const struct esc_record *record = held->content;
	bool owns_store = esc_authz_owns_store(service, caller);
	write_audit_queue(service, owns_store);
	if (owns_store) {
		filter.below = name->text;
		rc = record->was_deleted ? 0 : esc_record_must_exist(record, err);
	} else {
		rc = name->level == ESC_ENV ? esc_authz_admin(record, caller, err)
					    : esc_record_must_exist(record, err);
	}
	if (rc == 0 && !(owns_store && name->level == ESC_ROOT))
		rc = gather_ids(&filter, name, err);
	return rc < 0 ? rc
		      : service->source->ops->read_log(service->source, since, visit_if_shown,
						       &filter, err);
}

int esc_audit_verify(struct esc_service *service, const struct esc_caller *caller,
		     uint64_t *ret_count, struct esc_err *err) {
	int rc = esc_authz_store(service, caller, err);
	if (rc == 0)
		write_audit_queue(service, true);
	return rc < 0 ? rc : service->source->ops->verify_log(service->source, ret_count, err);
}

int esc_audit_expire(struct esc_service *service, struct esc_err *err) {
	struct esc_source *source = service->source;
	esc_losses_record(source, service->loss_directory);
	if (!service->audit_retention)
		return 0;
	int rc = source->ops->expire_log(source, service->audit_retention, err);
	return rc < 0 ? esc_fail(err, rc, "old audit records are being kept") : 0;
}

int esc_trusted_time(struct esc_service *service, int64_t *ret, struct esc_err *err) {
	struct esc_source *source = service->source;
	*ret = esc_clock_wall();
	return source->ops->trusted_time ? source->ops->trusted_time(source, ret, err) : 0;
}
