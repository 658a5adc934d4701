#include "core/service/open.h"

#include <inttypes.h>

#include "core/service/audit.h"
#include "core/service/evaluation.h"
#include "core/service/guard.h"

static int evaluate(struct esc_evaluation *evaluation, const struct esc_caller *caller,
		    const struct esc_version *version, uint32_t *ret_revision,
		    struct esc_buf *diagnostics, struct esc_err *err) {
	const struct esc_record *record = evaluation->record;
	int rc = esc_guard_rights(record, caller, ESC_MAY_OPEN, err);
	if (rc == 0)
		rc = esc_record_revision(record, version, ret_revision, err);
	if (rc == 0)
		rc = esc_evaluate_revision(evaluation, *ret_revision, err);
	if (rc < 0 || !esc_diagnostics_have_errors(&evaluation->result.diagnostics))
		return rc;
	esc_diagnostics_write(diagnostics, &evaluation->result.diagnostics, ESC_ERROR);
	return esc_fail(err, -EBADMSG, "cannot evaluate %s", record->name.text);
}

static struct esc_str path_of(const struct esc_ref *ref, struct esc_arena *arena) {
	if (ref->version.number)
		return esc_arena_printf(arena, "%s/@%" PRIu32, ref->name.text, ref->version.number);
	return esc_arena_printf(arena, "%s%s%s", ref->name.text, ref->version.tag[0] ? "/@" : "",
				ref->version.tag);
}

int esc_env_open(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_ref *ref, struct esc_arena *arena, const struct esc_value **ret,
		 struct esc_buf *diagnostics, struct esc_err *err) {
	ESC_HELD(held);
	int rc = esc_service_catch_up(service, ESC_MAY_WAIT, err);
	if (rc == 0)
		rc = esc_guard_reach(service, caller, &ref->name, &held, err);
	if (rc == 0)
		rc = esc_record_must_exist(held->content, err);
	if (rc != 0)
		return rc;

	const struct esc_record *record = held->content;
	struct esc_str path = path_of(ref, arena);
	struct esc_evaluation evaluation = { service, arena, record, caller->uid };
	uint32_t revision = 0;
	int outcome = evaluate(&evaluation, caller, &ref->version, &revision, diagnostics, err);
	struct esc_event event = esc_event_of(caller, "open", path, outcome);
	event.revision = revision;
	event.subjects = evaluation.subjects.count ? evaluation.subjects
						   : (struct esc_ids){ &record->id, 1 };
	rc = esc_audit_record(service, &event, ESC_MAY_WAIT,
			      outcome < 0 ? &(struct esc_err){ 0 } : err);
	if (outcome < 0 || rc < 0)
		return outcome < 0 ? outcome : rc;
	*ret = evaluation.result.value;
	return 0;
}

struct found {
	struct esc_service *service;
	const struct esc_caller *caller;
	struct esc_arena *arena;
	struct esc_name *names;
	size_t count;
};

static int add_found(struct found *found, const struct esc_name *name, struct esc_err *err) {
	found->names = esc_arena_grow(found->arena, found->names, found->count, sizeof(*name));
	if (!found->names)
		return esc_fail_memory(err);
	found->names[found->count++] = *name;
	return 0;
}

static int find_below(struct found *found, const struct esc_name *name, struct esc_err *err) {
	if (name->level == ESC_ENV)
		return add_found(found, name, err);
	ESC_HELD(held);
	ESC_HELD(list);
	int rc = esc_catalog_record(found->service, name, ESC_MAY_WAIT, &held, err);
	if (rc == 0)
		rc = esc_catalog_children(found->service, name, ESC_MAY_WAIT, &list, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	const struct esc_names *children = list->content;
	if (!esc_policy_allows(&record->policy, found->caller, ESC_READ | ESC_SEARCH))
		return 0;
	for (size_t i = 0; rc == 0 && i < children->count; i++) {
		struct esc_name child = *name;
		rc = esc_name_append(&child, children->items[i], err);
		if (rc == 0)
			rc = find_below(found, &child, err);
	}
	return rc;
}

int esc_env_list(struct esc_service *service, const struct esc_caller *caller,
		 struct esc_arena *arena, struct esc_name **ret, size_t *ret_count,
		 struct esc_err *err) {
	struct found found = { service, caller, arena };
	int rc = esc_service_catch_up(service, ESC_MAY_WAIT, err);
	if (rc == 0)
		rc = find_below(&found, &(struct esc_name){ 0 }, err);
	*ret = found.names;
	*ret_count = found.count;
	return rc;
}

int esc_name_exists(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_err *err) {
	ESC_HELD(held);
	int rc = esc_service_catch_up(service, ESC_MAY_WAIT, err);
	if (rc == 0)
		rc = esc_guard_reach(service, caller, name, &held, err);
	if (rc != -EACCES)
		return rc != 0 ? rc : ((const struct esc_record *)held->content)->exists;
	esc_err_clear(err);
	return 0;
}
