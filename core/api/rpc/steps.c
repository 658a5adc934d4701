#include "core/api/rpc/steps.h"

#include "core/base/limits.h"
#include "core/service/access/feed.h"
#include "core/service/txn/authz.h"

enum {
	PAGE_BYTES_MAX = 32 * ESC_MIB,
};

static int unless_enough(int rc) {
	return rc == ESC_STOP ? 0 : rc;
}

/* What `stat` and `getfacl` would give. */
static struct esc_record outside_of(const struct esc_record *record) {
	return (struct esc_record){ .exists = record->exists,
				    .policy = record->policy,
				    .created = record->created,
				    .modified = record->modified,
				    .has_defaults = record->has_defaults,
				    .defaults = record->defaults };
}

int esc_native_describe(const struct esc_visit *visit, struct esc_err *err) {
	struct esc_parcel *it = visit->parcel;
	int rc = ESC_ASK(visit->conn, describe, &it->ref.name, it->rights, visit->exchange->arena,
			 &it->record, err);
	if (rc == 0 && !it->rights)
		it->record = outside_of(&it->record);
	return rc;
}

static bool was_deleted(const struct esc_visit *visit) {
	ESC_HELD(held);
	return esc_authz_reach(visit->exchange->service, visit->exchange->caller,
			       &visit->parcel->ref.name, &held, &(struct esc_err){ 0 }) == 0 &&
	       ((const struct esc_record *)held->content)->was_deleted;
}

int esc_native_outline(const struct esc_visit *visit, struct esc_err *err) {
	struct esc_parcel *it = visit->parcel;
	int rc = ESC_ASK(visit->conn, describe, &it->ref.name, ESC_READ, visit->exchange->arena,
			 &it->record, err);
	if (rc != -ENOENT && rc != -EACCES)
		return rc;
	it->record = (struct esc_record){ .was_deleted = rc == -ENOENT && was_deleted(visit) };
	esc_err_clear(err);
	return 0;
}

int esc_native_wait_changes(const struct esc_visit *visit, struct esc_err *err) {
	const struct esc_exchange *exchange = visit->exchange;
	struct esc_changes *changes = &visit->parcel->changes;
	int rc = esc_feed_read(exchange->service, exchange->caller, visit->parcel->since,
			       exchange->arena, changes, err);
	bool is_quiet = rc == 0 && !changes->everything && !changes->names.count;
	return is_quiet && !exchange->is_overdue ? ESC_PENDING : rc;
}

static int edit_nothing(void *context, struct esc_editing *editing, struct esc_err *err) {
	(void)context, (void)editing, (void)err;
	return ESC_STOP;
}

int esc_native_begin_edit(const struct esc_visit *visit, struct esc_err *err) {
	const struct esc_parcel *it = visit->parcel;
	return unless_enough(ESC_ASK(visit->conn, edit, &it->ref.name, edit_nothing, NULL,
				     it->diagnostics, err));
}

static int keep_record(void *context, const struct esc_record *record, struct esc_access_edit *ret,
		       struct esc_err *err) {
	(void)ret, (void)err;
	struct esc_parcel *it = context;
	it->record = outside_of(record);
	it->record.version = record->version;
	return ESC_STOP;
}

int esc_native_begin_access(const struct esc_visit *visit, struct esc_err *err) {
	struct esc_parcel *it = visit->parcel;
	return unless_enough(
		ESC_ASK(visit->conn, revise_access, &it->ref.name, keep_record, it, err));
}

static int give_edit(void *context, const struct esc_record *record, struct esc_access_edit *ret,
		     struct esc_err *err) {
	const struct esc_parcel *it = context;
	*ret = it->access;
	return record->version == it->version
		       ? 0
		       : esc_fail(err, -ESTALE, "%s keeps being changed by others; try again",
				  record->name.text);
}

int esc_native_change_access(const struct esc_visit *visit, struct esc_err *err) {
	struct esc_parcel *it = visit->parcel;
	return ESC_ASK(visit->conn, revise_access, &it->ref.name, give_edit, it, err);
}

struct pager {
	struct esc_log_page *page;
	struct esc_arena *arena;
	uint64_t skipped;
	int64_t last_skipped;
};

static int add_event(void *context, const struct esc_event *event) {
	struct pager *pager = context;
	struct esc_log_page *page = pager->page;
	if (pager->skipped < page->skip) {
		pager->skipped++;
		pager->last_skipped = event->time;
		return 0;
	}
	page->has_more = page->count == page->limit || pager->arena->size > PAGE_BYTES_MAX;
	if (page->has_more)
		return ESC_STOP;
	struct esc_event copy = *event;
	struct esc_str *texts[] = { &copy.kind,    &copy.outcome, &copy.host, &copy.exe,
				    &copy.address, &copy.token,   &copy.path, &copy.detail };
	for (size_t i = 0; i < ESC_COUNT(texts); i++)
		*texts[i] = esc_arena_copy(pager->arena, *texts[i]);
	copy.subjects = (struct esc_ids){ 0 };
	ESC_APPEND(pager->arena, page->events, page->count, copy);
	return 0;
}

int esc_native_read_audit(const struct esc_visit *visit, struct esc_err *err) {
	struct esc_parcel *it = visit->parcel;
	struct pager pager = { .page = &it->page, .arena = visit->exchange->arena };
	int rc = unless_enough(ESC_ASK(visit->conn, read_audit, &it->ref.name, it->page.since,
				       add_event, &pager, err));
	if (rc == 0 && (pager.skipped != it->page.skip || pager.last_skipped != it->page.anchor))
		return esc_fail(err, -ESTALE,
				"the audit log changed while it was being read; read it again");
	return rc == 0 && pager.arena->exhausted ? esc_fail_memory(err) : rc;
}

static int keep_keys(void *context, const struct esc_issuers *issuers, struct esc_err *err) {
	const struct esc_visit *visit = context;
	struct esc_arena *arena = visit->exchange->arena;
	struct esc_issuers *kept = &visit->parcel->issuers;
	*kept = (struct esc_issuers){ .has_url = issuers->has_url };
	for (enum esc_issuer i = 0; i < ESC_ISSUER_COUNT; i++) {
		kept->of[i].url = esc_arena_copy(arena, issuers->of[i].url);
		for (size_t k = 0; k < issuers->of[i].count; k++) {
			struct esc_signing_key key = issuers->of[i].keys[k];
			key.rsa.public_der = esc_arena_copy(arena, key.rsa.public_der);
			ESC_APPEND(arena, kept->of[i].keys, kept->of[i].count, key);
		}
	}
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_native_publish_oidc(const struct esc_visit *visit, struct esc_err *err) {
	return ESC_ASK(visit->conn, publish_oidc, keep_keys, (void *)visit, err);
}
