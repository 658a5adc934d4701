/* The part of open.h that reads records and names, and opens nothing. */
#include <inttypes.h>

#include "core/service/env/open.h"
#include "core/service/runtime/damage.h"
#include "core/service/txn/authz.h"

int esc_env_describe(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_name *name, enum esc_rights rights, struct esc_arena *arena,
		     struct esc_record *ret, struct esc_err *err) {
	ESC_HELD(held);
	int rc = esc_authz_find(service, caller, name, rights, &held, err);
	if (rc != 0)
		return rc;
	*ret = *(const struct esc_record *)held->content;
	/* Its lists are the cache's, so they are read again, into the caller's arena. */
	if (rights && name->level == ESC_ENV) {
		rc = service->source->ops->record(service->source, name, arena, ret, err);
		if (rc == 0)
			rc = esc_authz_rights(ret, caller, rights | ESC_READ, err);
	} else {
		ret->tag_count = ret->label_count = ret->retraction_count = 0;
		ret->has_damaged_tag = false;
	}
	ret->key = ESC_STR("");
	return rc;
}

/* Gives the revisions after the last damaged one. A source reads from a revision to the end. */
static int read_after_damage(struct esc_source *source, const struct esc_record *record,
			     struct esc_arena *arena, struct esc_history *ret,
			     struct esc_err *err) {
	uint32_t damaged = 1, sound = record->latest + 1;
	while (sound - damaged > 1) {
		ESC_ARENA(scratch);
		uint32_t middle = damaged + (sound - damaged) / 2;
		if (source->ops->history(source, record, middle, &scratch,
					 &(struct esc_history){ 0 }, &(struct esc_err){ 0 }) == 0)
			sound = middle;
		else
			damaged = middle;
	}
	return sound <= record->latest && source->ops->history(source, record, sound, arena, ret,
							       &(struct esc_err){ 0 }) == 0
		       ? esc_fail(err, ESC_INCOMPLETE,
				  "the revisions before %" PRIu32 " are left out", sound)
		       : -EIO;
}

int esc_env_history(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_arena *arena,
		    struct esc_record *ret_record, struct esc_history *ret, struct esc_err *err) {
	int rc = esc_env_describe(service, caller, name, ESC_READ, arena, ret_record, err);
	if (rc != 0)
		return rc;
	rc = service->source->ops->history(service->source, ret_record, 1, arena, ret, err);
	if (rc == -EIO)
		rc = read_after_damage(service->source, ret_record, arena, ret, err);
	if (rc == 0 || rc == ESC_INCOMPLETE)
		esc_retract_lost(ret_record, *ret, arena);
	if (arena->exhausted)
		return esc_fail_memory(err);
	if (rc == 0 && ret->count != ret_record->latest)
		return esc_fail(err, -ENOENT, "%s was deleted while it was being read", name->text);
	return rc;
}

struct found {
	struct esc_service *service;
	const struct esc_caller *caller;
	struct esc_arena *arena;
	struct esc_name *names;
	size_t count;
	struct esc_err damage;
};

static int add_found(struct found *found, const struct esc_name *name, struct esc_err *err) {
	ESC_APPEND(found->arena, found->names, found->count, *name);
	return found->arena->exhausted ? esc_fail_memory(err) : 0;
}

static int find_below(struct found *found, const struct esc_name *name, struct esc_err *err) {
	if (name->level == ESC_ENV)
		return add_found(found, name, err);
	ESC_HELD(held);
	ESC_HELD(list);
	int rc = esc_catalog_record(found->service, name, ESC_BLOCKING, &held, err);
	if (rc == 0)
		rc = esc_catalog_children(found->service, name, ESC_BLOCKING, &list, err);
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
			rc = esc_damage_defer(find_below(found, &child, err), &found->damage, err);
	}
	return rc;
}

int esc_env_list(struct esc_service *service, const struct esc_caller *caller,
		 struct esc_arena *arena, struct esc_name **ret, size_t *ret_count,
		 struct esc_err *err) {
	struct found found = { .service = service, .caller = caller, .arena = arena };
	int rc = esc_service_sync(service, ESC_BLOCKING, err);
	if (rc == 0)
		rc = find_below(&found, &(struct esc_name){ 0 }, err);
	*ret = found.names;
	*ret_count = found.count;
	return esc_damage_outcome(rc, &found.damage, err);
}

int esc_name_exists(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_err *err) {
	ESC_HELD(held);
	int rc = esc_service_sync(service, ESC_BLOCKING, err);
	if (rc == 0)
		rc = esc_authz_reach(service, caller, name, &held, err);
	if (rc != -EACCES)
		return rc != 0 ? rc : ((const struct esc_record *)held->content)->exists;
	esc_err_clear(err);
	return 0;
}
