#include "core/service/access/audit_log.h"

#include "core/service/audit/audit.h"
#include "core/service/txn/authz.h"

/* The first page is short, so that a pager has something to show soon. */
enum {
	FIRST_PAGE_EVENTS = 1000,
	PAGE_EVENTS = 50000,
};

struct filter {
	struct esc_service *service;
	const struct esc_caller *caller;
	struct esc_arena arena;
	struct esc_map ids;
	const char *below; /* any event at this name or under it; NULL for none */
	struct esc_audit_page *page;
	struct esc_log_paging paging;
	size_t limit;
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

static void add_event(struct filter *filter, struct esc_event event) {
	struct esc_arena *arena = filter->paging.arena;
	struct esc_str *texts[] = { &event.kind,    &event.outcome, &event.host, &event.exe,
				    &event.address, &event.token,   &event.path, &event.detail };
	for (size_t i = 0; i < ESC_COUNT(texts); i++)
		*texts[i] = esc_arena_copy(arena, *texts[i]);
	event.subjects = (struct esc_ids){ 0 };
	ESC_APPEND(arena, filter->page->events, filter->page->count, event);
	filter->paging.is_full = filter->page->count >= filter->limit || arena->exhausted;
}

static int add_if_shown(void *context, const struct esc_event *event) {
	struct filter *filter = context;
	/* A gap may hide an event about anything. */
	bool shown = esc_str_is(event->kind, ESC_EVENT_GAP) ||
		     (filter->below && esc_event_is_below(event, filter->below));
	for (size_t i = 0; !shown && i < event->subjects.count; i++)
		shown = esc_map_get(&filter->ids, bytes_of(&event->subjects.items[i]));
	if (shown)
		add_event(filter, *event);
	return 0;
}

/* Flushes queued events, so that a server's client finds its own last open. A failure is ignored,
 * since a full log can still be read. */
static void write_audit_queue(struct esc_service *service, bool owns_store) {
	struct esc_err ignored = { 0 };
	if (service->audit_queue)
		(void)(owns_store ? esc_audit_queue_flush(service, &ignored)
				  : esc_audit_queue_flush_listed(service, &ignored));
}

static int read_page(struct esc_request *request, const struct esc_read_audit_args *args,
		     struct esc_audit_page *result) {
	struct esc_service *service = request->service;
	const struct esc_caller *caller = request->caller;
	const struct esc_name *name = &args->name;
	struct esc_err *err = request->err;
	ESC_AUTO(filter_done)
	struct filter filter = { .service = service,
				 .caller = caller,
				 .page = result,
				 .paging = { .from = args->cursor, .arena = request->arena },
				 .limit = args->cursor.len ? PAGE_EVENTS : FIRST_PAGE_EVENTS };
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
	if (rc == 0)
		rc = service->repo->log->read(service->repo, args->since, &filter.paging,
					      add_if_shown, &filter, err);
	result->next = filter.paging.next;
	return rc == 0 && request->arena->exhausted ? esc_fail_memory(err) : rc;
}

static void code_args(struct esc_codec *codec, struct esc_read_audit_args *args) {
	esc_code_target(codec, &args->name);
	esc_code_signed(codec, "since", &args->since);
	esc_code_bytes(codec, "cursor", &args->cursor);
}

static void code_event(struct esc_codec *outer, const char *key, struct esc_event *event) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_TIME(&codec, "time", event->time);
	ESC_CODE_NUMBER(&codec, "count", event->count, UINT64_MAX);
	esc_code_bytes(&codec, "kind", &event->kind);
	esc_code_bytes(&codec, "outcome", &event->outcome);
	esc_code_bytes(&codec, "host", &event->host);
	esc_code_user(&codec, "user", &event->uid);
	esc_code_group(&codec, "group", &event->gid);
	ESC_CODE_NUMBER(&codec, "pid", event->pid, INT32_MAX);
	ESC_CODE_NUMBER(&codec, "revision", event->revision, UINT32_MAX);
	esc_code_bytes(&codec, "exe", &event->exe);
	esc_code_bytes(&codec, "address", &event->address);
	esc_code_bytes(&codec, "token", &event->token);
	esc_code_bytes(&codec, "path", &event->path);
	esc_code_bytes(&codec, "detail", &event->detail);
}

static void code_page(struct esc_codec *codec, const struct esc_read_audit_args *args,
		      struct esc_audit_page *page) {
	ESC_CODE_LIST(codec, "events", page->events, page->count, code_event);
	if (esc_codec_has(codec, "next", page->next.len))
		esc_code_bytes(codec, "next", &page->next);
	esc_codec_require(codec, !page->next.len || !esc_str_eq(page->next, args->cursor), "next",
			  "does not move on");
}

ESC_DEFINE_OP(esc_read_audit_op, "read-audit", ESC_OP_ON_NAME | ESC_OP_IDEMPOTENT | ESC_OP_SLOW,
	      read_page, code_args, code_page);

int esc_audit_visit(struct esc_conn *conn, struct esc_request request,
		    struct esc_read_audit_args args, esc_event_visitor *visit, void *context) {
	ESC_ARENA(cursors);
	for (;;) {
		ESC_ARENA(arena);
		struct esc_audit_page page;
		request.arena = &arena;
		int rc = conn ? esc_call(conn, &esc_read_audit_op, &args, &page, request)
			      : esc_dispatch(&esc_read_audit_op, &args, &page, request);
		for (size_t i = 0; rc == 0 && i < page.count; i++)
			rc = visit(context, &page.events[i]);
		if (rc != 0 || !page.next.len)
			return rc;
		args.cursor = esc_arena_copy(&cursors, page.next);
		if (cursors.exhausted)
			return esc_fail_memory(request.err);
	}
}

static int verify(struct esc_request *request, const struct esc_none *args, uint64_t *result) {
	(void)args;
	struct esc_repository *repo = request->service->repo;
	int rc = esc_authz_store(request->service, request->caller, request->err);
	if (rc == 0)
		write_audit_queue(request->service, true);
	return rc < 0 ? rc : repo->log->verify(repo, result, request->err);
}

static void code_count(struct esc_codec *codec, const struct esc_none *args, uint64_t *result) {
	(void)args;
	ESC_CODE_NUMBER(codec, "verified", *result, UINT64_MAX);
}

ESC_DEFINE_OP(esc_verify_audit_op, "verify-audit", ESC_OP_IDEMPOTENT | ESC_OP_SLOW, verify,
	      esc_code_no_args, code_count);
