#include "core/service/env/referrer.h"

#include <stdlib.h>

#include "core/service/access/grant.h"
#include "core/service/runtime/damage.h"
#include "core/service/txn/authz.h"

static int compare_numbers(uint32_t a, uint32_t b) {
	return (a > b) - (a < b);
}

static int in_order(const void *left, const void *right) {
	const struct esc_referrer *a = left, *b = right;
	int order = strcmp(a->version.tag, b->version.tag);
	order = order ? order : compare_numbers(a->version.number, b->version.number);
	order = order ? order : strcmp(a->name.text, b->name.text);
	return order ? order : compare_numbers(a->revision, b->revision);
}

void esc_referrers_sort(struct esc_referrers *list) {
	if (list->items)
		qsort(list->items, list->count, sizeof(*list->items), in_order);
}

static int add_importer(struct esc_service *service, const struct esc_name *imported,
			const struct esc_record *importer, bool all_revisions,
			struct esc_arena *arena, struct esc_referrers *list, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_name org = esc_name_ancestor(imported, ESC_ORG);
	struct esc_history history = { 0 };
	int rc = ESC_REPO_CALL(service, history, importer, all_revisions ? 1 : importer->latest,
			       &scratch, &history, err);
	for (size_t i = 0; rc == 0 && i < history.count; i++) {
		const struct esc_revision_info *saved = &history.items[i];
		for (size_t k = 0;
		     k < saved->imports.count && !esc_record_retraction(importer, saved->revision);
		     k++) {
			struct esc_ref ref;
			if (esc_ref_parse_import(&org, saved->imports.items[k], &ref, NULL) < 0 ||
			    !esc_name_eq(&ref.name, imported))
				continue;
			if (esc_version_is_latest(&ref.version))
				ref.version = (struct esc_version){ 0 };
			ESC_APPEND(arena, list->items, list->count,
				   (struct esc_referrer){ .version = ref.version,
							  .name = importer->name,
							  .revision = saved->revision });
		}
	}
	return rc;
}

int esc_record_referrers(struct esc_service *service, const struct esc_record *record,
			 bool all_revisions, struct esc_arena *arena, struct esc_referrers *ret,
			 struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_str dependent = esc_arena_printf(&scratch, "%s/", record->name.text);
	struct esc_grants grants = { 0 };
	*ret = (struct esc_referrers){ 0 };
	int rc = ESC_REPO_CALL(service, grants, &record->id, NULL, &scratch, &grants, err);
	struct esc_err damage = { 0 };
	rc = esc_damage_defer(rc, &damage, err);
	for (size_t i = 0; rc == 0 && i < grants.count; i++) {
		ESC_HELD(importer);
		rc = esc_cache_depend(&service->cache, dependent,
				      esc_str_of(grants.items[i].importer_name.text), err);
		if (rc == 0)
			rc = esc_grant_importer(service, &grants.items[i], &importer, err);
		if (rc == 0 && importer)
			rc = add_importer(service, &record->name, importer->content, all_revisions,
					  arena, ret, err);
		rc = esc_damage_defer(rc, &damage, err);
	}
	esc_referrers_sort(ret);
	return rc == 0 && arena->exhausted ? esc_fail_memory(err)
					   : esc_damage_outcome(rc, &damage, err);
}

static int list_referrers(struct esc_request *request, const struct esc_referrers_args *args,
			  struct esc_referrers *result) {
	ESC_HELD(held);
	int rc = esc_authz_find(request->service, request->caller, &args->name, ESC_READ, &held,
				request->err);
	return rc != 0 ? rc
		       : esc_record_referrers(request->service, held->content, args->all_revisions,
					      request->arena, result, request->err);
}

static void code_args(struct esc_codec *codec, struct esc_referrers_args *args) {
	esc_code_target(codec, &args->name);
	esc_code_flag(codec, "all_revisions", &args->all_revisions);
}

static void code_referrer(struct esc_codec *outer, const char *key, struct esc_referrer *referrer) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_version(&codec, "version", &referrer->version);
	esc_code_env(&codec, "name", &referrer->name);
	ESC_CODE_NUMBER(&codec, "revision", referrer->revision, UINT32_MAX);
}

static void code_result(struct esc_codec *codec, const struct esc_referrers_args *args,
			struct esc_referrers *result) {
	(void)args;
	ESC_CODE_LIST(codec, "referrers", result->items, result->count, code_referrer);
}

ESC_DEFINE_OP(esc_referrers_op, "referrers", ESC_OP_ON_ENV | ESC_OP_IDEMPOTENT | ESC_OP_LISTS,
	      list_referrers, code_args, code_result);
