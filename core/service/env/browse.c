#include "core/service/env/browse.h"

#include <inttypes.h>

#include "core/service/runtime/damage.h"
#include "core/service/txn/authz.h"

/* What `stat` and `getfacl` would give. */
static struct esc_record outside_of(const struct esc_record *record,
				    const struct esc_caller *caller) {
	return (struct esc_record){
		.name = record->name,
		.exists = record->exists,
		.policy = record->policy,
		.created = record->created,
		.modified = record->modified,
		.has_defaults = record->has_defaults,
		.defaults = record->defaults,
		.is_protected =
			record->is_protected && esc_policy_is_admin(&record->policy, caller),
	};
}

static int describe(const struct esc_request *request, const struct esc_describe_args *args,
		    struct esc_record *ret) {
	const struct esc_name *name = &args->name;
	enum esc_rights rights = args->rights;
	ESC_HELD(held);
	int rc = esc_authz_find(request->service, request->caller, name, rights, &held,
				request->err);
	if (rc != 0)
		return rc;
	const struct esc_record *cached = held->content;
	*ret = rights ? *cached : outside_of(cached, request->caller);
	/* An environment's lists are the cache's, so they are read again, into the request's arena.
	 */
	if (rights && name->level == ESC_ENV) {
		rc = ESC_REPO_CALL(request->service, record, name, request->arena, ret,
				   request->err);
		if (rc == 0)
			rc = esc_authz_rights(ret, request->caller, rights | ESC_READ,
					      request->err);
	}
	ret->key = ESC_STR("");
	return rc;
}

static void code_describe(struct esc_codec *codec, struct esc_describe_args *args) {
	esc_code_target(codec, &args->name);
	ESC_CODE_NUMBER(codec, "rights", args->rights, ESC_MAY_SAVE);
}

static void code_record(struct esc_codec *codec, const struct esc_describe_args *args,
			struct esc_record *result) {
	esc_code_outline(codec, &args->name, result);
	esc_code_details(codec, result);
}

ESC_DEFINE_OP(esc_describe_op, "describe", ESC_OP_ON_NAME | ESC_OP_IDEMPOTENT, describe,
	      code_describe, code_record);

static int outline(struct esc_request *request, const struct esc_name *name,
		   struct esc_record *result) {
	int rc = describe(request, &(struct esc_describe_args){ *name, ESC_READ }, result);
	if (rc != -ENOENT && rc != -EACCES)
		return rc;
	ESC_HELD(held);
	*result = (struct esc_record){ .name = *name };
	if (rc == -ENOENT &&
	    esc_authz_reach(request->service, request->caller, name, &held, request->err) == 0)
		result->was_deleted = ((const struct esc_record *)held->content)->was_deleted;
	esc_err_clear(request->err);
	return 0;
}

ESC_DEFINE_OP(esc_outline_op, "outline", ESC_OP_ON_NAME | ESC_OP_IDEMPOTENT, outline,
	      esc_code_target, esc_code_outline);

/* Gives the revisions after the last damaged one. The repository reads from a given revision to the
 * end, so this bisects for the first start that works. */
static int read_after_damage(struct esc_repository *repo, const struct esc_record *record,
			     struct esc_arena *arena, struct esc_history *ret,
			     struct esc_err *err) {
	uint32_t damaged = 1, sound = record->latest + 1;
	while (sound - damaged > 1) {
		ESC_ARENA(scratch);
		uint32_t middle = damaged + (sound - damaged) / 2;
		if (repo->ops->history(repo, record, middle, &scratch, &(struct esc_history){ 0 },
				       &(struct esc_err){ 0 }) == 0)
			sound = middle;
		else
			damaged = middle;
	}
	return sound <= record->latest && repo->ops->history(repo, record, sound, arena, ret,
							     &(struct esc_err){ 0 }) == 0
		       ? esc_fail(err, ESC_INCOMPLETE,
				  "the revisions before %" PRIu32 " are left out", sound)
		       : -EIO;
}

static int history(struct esc_request *request, const struct esc_name *name,
		   struct esc_history_result *result) {
	struct esc_repository *repo = request->service->repo;
	struct esc_arena *arena = request->arena;
	struct esc_err *err = request->err;
	struct esc_record *record = &result->record;
	int rc = describe(request, &(struct esc_describe_args){ *name, ESC_READ }, record);
	if (rc != 0)
		return rc;
	rc = repo->ops->history(repo, record, 1, arena, &result->history, err);
	if (rc == -EIO)
		rc = read_after_damage(repo, record, arena, &result->history, err);
	if (rc == 0 || rc == ESC_INCOMPLETE)
		esc_retract_lost(record, result->history, arena);
	if (arena->exhausted)
		return esc_fail_memory(err);
	if (rc == 0 && result->history.count != record->latest)
		return esc_fail(err, -ENOENT, "%s was deleted while it was being read", name->text);
	return rc;
}

static void code_saved(struct esc_codec *outer, const char *key, struct esc_revision_info *saved) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_NUMBER(&codec, "revision", saved->revision, UINT32_MAX);
	esc_code_author_stamp(&codec, "made", &saved->made);
	ESC_CODE_LIST(&codec, "imports", saved->imports.items, saved->imports.count,
		      esc_code_bytes);
}

static void code_history(struct esc_codec *codec, const struct esc_name *name,
			 struct esc_history_result *result) {
	struct esc_history *list = &result->history;
	esc_code_outline(codec, name, &result->record);
	esc_code_details(codec, &result->record);
	ESC_CODE_LIST(codec, "history", list->items, list->count, code_saved);
	bool is_sound = list->count && list->count <= result->record.latest;
	for (size_t i = 0; is_sound && i < list->count; i++)
		is_sound = list->items[i].revision == result->record.latest - list->count + i + 1;
	esc_codec_require(codec, is_sound, "history", "does not have each revision, in order");
}

ESC_DEFINE_OP(esc_history_op, "history", ESC_OP_ON_ENV | ESC_OP_IDEMPOTENT | ESC_OP_LISTS, history,
	      esc_code_target, code_history);

static int find_below(const struct esc_request *request, const struct esc_name *name,
		      struct esc_env_list *found, struct esc_err *damage) {
	struct esc_err *err = request->err;
	if (name->level == ESC_ENV) {
		ESC_APPEND(request->arena, found->items, found->count, *name);
		return request->arena->exhausted ? esc_fail_memory(err) : 0;
	}
	ESC_HELD(held);
	ESC_HELD(list);
	int rc = esc_catalog_record(request->service, name, ESC_BLOCKING, &held, err);
	if (rc == 0)
		rc = esc_catalog_children(request->service, name, ESC_BLOCKING, &list, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	const struct esc_names *children = list->content;
	if (!esc_policy_allows(&record->policy, request->caller, ESC_READ | ESC_SEARCH))
		return 0;
	for (size_t i = 0; rc == 0 && i < children->count; i++) {
		struct esc_name child = *name;
		rc = esc_name_append(&child, children->items[i], err);
		if (rc == 0)
			rc = esc_damage_defer(find_below(request, &child, found, damage), damage,
					      err);
	}
	return rc;
}

static int list_all(struct esc_request *request, const struct esc_none *args,
		    struct esc_env_list *result) {
	(void)args;
	struct esc_err damage = { 0 };
	int rc = esc_service_sync(request->service, ESC_BLOCKING, request->err);
	if (rc == 0)
		rc = find_below(request, &(struct esc_name){ 0 }, result, &damage);
	return esc_damage_outcome(rc, &damage, request->err);
}

static void code_names(struct esc_codec *codec, const struct esc_none *args,
		       struct esc_env_list *result) {
	(void)args;
	ESC_CODE_LIST(codec, "names", result->items, result->count, esc_code_env);
}

ESC_DEFINE_OP(esc_list_op, "list", ESC_OP_IDEMPOTENT | ESC_OP_LISTS, list_all, esc_code_no_args,
	      code_names);

static int exists(struct esc_request *request, const struct esc_name *name, bool *result) {
	ESC_HELD(held);
	int rc = esc_service_sync(request->service, ESC_BLOCKING, request->err);
	if (rc == 0)
		rc = esc_authz_reach(request->service, request->caller, name, &held, request->err);
	*result = rc == 0 && ((const struct esc_record *)held->content)->exists;
	if (rc != -EACCES)
		return rc;
	esc_err_clear(request->err);
	return 0;
}

static void code_exists(struct esc_codec *codec, const struct esc_name *name, bool *result) {
	(void)name;
	esc_code_flag(codec, "exists", result);
}

ESC_DEFINE_OP(esc_exists_op, "exists", ESC_OP_ON_NAME | ESC_OP_IDEMPOTENT, exists, esc_code_target,
	      code_exists);
