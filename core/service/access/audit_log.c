#include "core/service/access/audit_log.h"

#include "core/service/audit/audit.h"
#include "core/service/txn/authz.h"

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
		      : service->source->log->read(service->source, since, visit_if_shown, &filter,
						   err);
}

int esc_audit_verify(struct esc_service *service, const struct esc_caller *caller,
		     uint64_t *ret_count, struct esc_err *err) {
	int rc = esc_authz_store(service, caller, err);
	if (rc == 0)
		write_audit_queue(service, true);
	return rc < 0 ? rc : service->source->log->verify(service->source, ret_count, err);
}
