#include "core/service/access/grant.h"

#include <stdlib.h>

#include "core/service/access/imports.h"
#include "core/service/runtime/accounts.h"
#include "core/service/runtime/damage.h"
#include "core/service/txn/transaction.h"

static bool may_be_void(const struct esc_grant *grant, uid_t importer_owner) {
	return grant->made.uid != 0 && grant->made.uid == importer_owner;
}

static int check_open(struct esc_service *service, const struct esc_caller *user,
		      const struct esc_record *imported, struct esc_err *err) {
	ESC_HELD(held);
	int rc = esc_authz_reach(service, user, &imported->name, &held, err);
	return rc != 0 ? rc : esc_authz_rights(imported, user, ESC_MAY_OPEN, err);
}

/* Returns 1, 0 or -errno. */
static int is_shut_out(struct esc_service *service, const struct esc_caller *user,
		       const struct esc_record *imported, struct esc_err *err) {
	int rc = check_open(service, user, imported, err);
	if (rc != -EACCES)
		return rc;
	esc_err_clear(err);
	return 1;
}

/* Whether the maker could be shut out, with some or all of the grant's groups. One group is enough
 * to shut out, so it is enough to try with none of them, and with each alone. */
static bool may_be_shut_out(struct esc_service *service, const struct esc_grant *grant,
			    const struct esc_record *imported) {
	for (size_t i = 0; i <= grant->group_count; i++) {
		const gid_t group = i ? grant->groups[i - 1] : (gid_t)-1;
		const struct esc_caller trial = {
			.uid = grant->made.uid, .gid = group, .groups = &group, .group_count = 1
		};
		if (is_shut_out(service, &trial, imported, &(struct esc_err){ 0 }) != 0)
			return true;
	}
	return false;
}

/* A grant is void if its maker owns the importer and can no longer open the import. Without this
 * rule, anyone who once had access could keep reading through an environment of their own. The user
 * database is asked only where groups matter, so its outages spare the other grants. Returns 1, 0
 * or -errno. */
static int is_void(struct esc_service *service, const struct esc_grant *grant,
		   const struct esc_record *imported, uid_t importer_owner, bool *rests_on_groups,
		   struct esc_err *err) {
	if (!may_be_void(grant, importer_owner) || !may_be_shut_out(service, grant, imported))
		return 0;
	*rests_on_groups |= grant->group_count > 0;
	ESC_ARENA(arena);
	struct esc_caller maker;
	int rc = esc_grant_maker(grant, &arena, &maker, err);
	return rc != 0 ? rc : is_shut_out(service, &maker, imported, err);
}

struct grant_query {
	struct esc_repository *repo;
	struct {
		char kind[2]; /* a NUL keeps it apart from the keys that are names */
		struct esc_id imported, importer;
	} key;
};

static int load_grant(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct grant_query *grant_query = context;
	return grant_query->repo->ops->grants(grant_query->repo, &grant_query->key.imported,
					      &grant_query->key.importer, &item->arena,
					      item->content, err);
}

/* The content is a `struct esc_grants`, with one at most. */
static int find_grant(struct esc_service *service, const struct esc_record *imported,
		      const struct esc_id *importer, struct esc_cached **ret, struct esc_err *err) {
	struct grant_query grant_query = {
		service->repo,
		{ .kind = { '\0', 'g' }, .imported = imported->id, .importer = *importer }
	};
	char owner[sizeof(imported->name.text) + 1];
	stpcpy(stpcpy(owner, imported->name.text), "/");
	struct esc_fetch fetch = { .key = { (const char *)&grant_query.key,
					    sizeof(grant_query.key) },
				   .owner = esc_str_of(owner),
				   .blocking = ESC_BLOCKING,
				   .content_size = sizeof(struct esc_grants),
				   .load = load_grant,
				   .context = &grant_query };
	return esc_cache_get(&service->cache, &fetch, ret, err);
}

static int fail_void(const struct esc_service *service, const struct esc_record *imported,
		     const struct esc_importer *importer, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_str remedy =
		!service->backend->has_all_grants
			? ESC_STR("by giving that user rx on this host")
			: esc_arena_printf(&arena, "with `escfs env access regrant %s %s`",
					   imported->name.text, importer->name.text);
	return esc_fail(err, -EACCES,
			"the owner of %s, %s, can no longer open %s, whose owner, %s, can allow "
			"the import %s",
			importer->name.text, esc_user_phrase(importer->owner).text,
			imported->name.text, esc_user_phrase(imported->policy.uid).text,
			remedy.ptr);
}

int esc_grant_check(struct esc_service *service, const struct esc_record *imported,
		    const struct esc_importer *importer, struct esc_str dependent,
		    bool *rests_on_groups, struct esc_err *err) {
	ESC_HELD(held);
	int rc = find_grant(service, imported, &importer->id, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_grants found = *(const struct esc_grants *)held->content;
	/* On a remote mount, the grant that the import needs is the server's. */
	if (!found.count && !service->backend->has_all_grants)
		return 0;
	if (!found.count)
		return esc_fail(err, -EACCES,
				"%s has no grant to import %s, whose owner, %s, can allow it with "
				"`escfs env access regrant %s %s`",
				importer->name.text, imported->name.text,
				esc_user_phrase(imported->policy.uid).text, imported->name.text,
				importer->name.text);
	for (enum esc_level level = ESC_ORG;
	     rc == 0 && level < ESC_ENV && may_be_void(found.items, importer->owner); level++)
		rc = esc_cache_depend(&service->cache, dependent,
				      esc_str_of(esc_name_ancestor(&imported->name, level).text),
				      err);
	if (rc == 0)
		rc = is_void(service, found.items, imported, importer->owner, rests_on_groups, err);
	return rc > 0 ? fail_void(service, imported, importer, err) : rc;
}

int esc_grant_shuts_out(struct esc_service *service, const struct esc_record *imported, uid_t uid,
			struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_gids groups;
	int rc = esc_user_groups(&(struct esc_group_query){ .uid = uid, .freshness = ESC_FRESH },
				 &arena, &groups, err);
	if (rc != 0)
		return rc;
	const gid_t none = (gid_t)-1;
	const struct esc_caller user = { .uid = uid,
					 .gid = none,
					 .groups = groups.count ? groups.items : &none,
					 .group_count = groups.count };
	return is_shut_out(service, &user, imported, err);
}

/* Stores in the grant only the groups that the user database lists. A process keeps the groups that
 * its user has left, and a grant outlasts the process. */
static int record_groups(struct esc_transaction *transaction, const struct esc_record *imported,
			 struct esc_grant *grant, struct esc_err *err) {
	struct esc_caller maker;
	bool is_known = false;
	int rc = esc_caller_as_listed(transaction->caller, transaction->arena, &maker, &is_known,
				      err);
	if (rc != 0)
		return rc;
	grant->groups = (gid_t *)maker.groups;
	grant->group_count = maker.group_count;
	grant->listed = is_known ? maker.group_count : 0;
	rc = check_open(transaction->service, &maker, imported, err);
	return rc == -EACCES
		       ? esc_fail(err, rc,
				  "only groups that the user database lists count for an import")
		       : rc;
}

int esc_grant_add(struct esc_transaction *transaction, const struct esc_record *imported,
		  const struct esc_record *importer, struct esc_err *err) {
	if (esc_change_grants(&transaction->change, &imported->id, &importer->id))
		return 0;
	struct esc_grant *grant = ESC_NEW(transaction->arena, struct esc_grant, 1);
	struct esc_record *copy = ESC_NEW(transaction->arena, struct esc_record, 1);
	if (!grant || !copy)
		return esc_fail_memory(err);
	*copy = (struct esc_record){ .name = imported->name, .id = imported->id };
	*grant = (struct esc_grant){ .imported = imported->id,
				     .importer = importer->id,
				     .importer_name = importer->name,
				     .made = transaction->stamp };
	int rc = transaction->caller->uid != 0 ? record_groups(transaction, imported, grant, err)
					       : 0;
	if (rc == 0)
		esc_transaction_add(transaction, (struct esc_action){ .kind = ESC_DO_GRANT,
								      .record = copy,
								      .grant = grant });
	return rc;
}

int esc_grant_importer(struct esc_service *service, const struct esc_grant *grant,
		       struct esc_cached **ret, struct esc_err *err) {
	int rc = esc_catalog_record(service, &grant->importer_name, ESC_BLOCKING, ret, err);
	if (rc != 0)
		return rc;
	const struct esc_record *importer = (*ret)->content;
	if (!importer->exists || !esc_id_eq(&importer->id, &grant->importer))
		esc_cached_release(ret);
	return 0;
}

static int by_importer(const void *a, const void *b) {
	return strcmp(((const struct esc_grant_status *)a)->grant.importer_name.text,
		      ((const struct esc_grant_status *)b)->grant.importer_name.text);
}

static int list_grants(struct esc_request *request, const struct esc_name *name,
		       struct esc_grant_list *result) {
	struct esc_service *service = request->service;
	const struct esc_caller *caller = request->caller;
	struct esc_arena *arena = request->arena;
	struct esc_err *err = request->err;
	ESC_HELD(held);
	int rc = esc_authz_find(service, caller, name, 0, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	struct esc_grants grants = { 0 };
	struct esc_err damage = { 0 };
	rc = esc_authz_admin(record, caller, err);
	if (rc == 0)
		rc = esc_damage_defer(
			ESC_REPO_CALL(service, grants, &record->id, NULL, arena, &grants, err),
			&damage, err);

	for (size_t i = 0; rc >= 0 && i < grants.count; i++) {
		ESC_HELD(importer);
		rc = esc_damage_defer(esc_grant_importer(service, &grants.items[i], &importer, err),
				      &damage, err);
		if (rc < 0 || !importer)
			continue;
		rc = is_void(service, &grants.items[i], record,
			     ((const struct esc_record *)importer->content)->policy.uid,
			     &(bool){ false }, err);
		ESC_APPEND(arena, result->items, result->count,
			   (struct esc_grant_status){ grants.items[i], rc > 0 });
	}
	if (result->items)
		qsort(result->items, result->count, sizeof(*result->items), by_importer);
	return rc >= 0 && arena->exhausted ? esc_fail_memory(err)
					   : esc_damage_outcome(ESC_MIN(rc, 0), &damage, err);
}

/* The maker's groups are not sent. */
static void code_grant(struct esc_codec *outer, const char *key, struct esc_grant_status *grant) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_id(&codec, "imported", &grant->grant.imported);
	esc_code_id(&codec, "importer", &grant->grant.importer);
	esc_code_env(&codec, "importer_name", &grant->grant.importer_name);
	esc_code_author_stamp(&codec, "made", &grant->grant.made);
	esc_code_flag(&codec, "void", &grant->is_void);
}

static void code_grants(struct esc_codec *codec, const struct esc_name *name,
			struct esc_grant_list *result) {
	(void)name;
	ESC_CODE_LIST(codec, "grants", result->items, result->count, code_grant);
}

ESC_DEFINE_OP(esc_grants_op, "grants", ESC_OP_ON_ENV | ESC_OP_IDEMPOTENT | ESC_OP_LISTS,
	      list_grants, esc_code_target, code_grants);

/* Refuses a grant that no revision needs, since whoever next adds the import would get its use. */
static int require_import(struct esc_repository *repo, const struct esc_record *importer,
			  const struct esc_record *imported, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_history history = { 0 };
	int rc = importer->exists && importer->name.level == ESC_ENV
			 ? repo->ops->history(repo, importer, 1, &arena, &history, err)
			 : 0;
	for (size_t i = history.count; rc == 0 && i-- > 0;) {
		ESC_AUTO(esc_map_done)
		struct esc_map imports =
			esc_imports_set(history.items[i].imports, &importer->name, &arena);
		if (esc_map_get(&imports, esc_str_of(imported->name.text)))
			return 0;
	}
	if (rc == 0 && arena.exhausted)
		return esc_fail_memory(err);
	return rc < 0 ? rc
		      : esc_fail(err, -ENOENT, "%s has no grant on %s, and does not import it",
				 importer->name.text, imported->name.text);
}

static int change_grant(struct esc_transaction *transaction, const struct esc_grant_args *args,
			bool revoke, struct esc_err *err) {
	struct esc_repository *repo = transaction->service->repo;
	const struct esc_record *record = transaction->record;
	ESC_HELD(held);
	int rc = esc_authz_admin(record, transaction->caller, err);
	if (rc == 0 && !revoke)
		rc = esc_authz_rights(record, transaction->caller, ESC_MAY_OPEN, err);
	if (rc == 0)
		rc = esc_catalog_record(transaction->service, &args->importer, ESC_BLOCKING, &held,
					err);
	if (rc != 0)
		return rc;
	const struct esc_record *importer = held->content;
	struct esc_grants found;
	rc = repo->ops->grants(repo, &record->id, &importer->id, transaction->arena, &found, err);
	if (rc == 0 && !found.count && !revoke)
		rc = require_import(repo, importer, record, err);
	if (rc != 0)
		return rc;
	if (!found.count && revoke)
		return esc_fail(
			err, -ENOENT,
			"%s has no grant on %s; `escfs env access grants` lists those that do",
			importer->name.text, record->name.text);
	if (revoke)
		esc_transaction_add(transaction, (struct esc_action){ .kind = ESC_DO_REVOKE,
								      .record = record,
								      .grant = found.items });
	else
		rc = esc_grant_add(transaction, record, importer, err);
	esc_transaction_record(transaction, record,
			       (struct esc_event){ .detail = esc_str_of(args->importer.text) });
	return rc;
}

static int plan_revoke(struct esc_transaction *transaction, void *args, struct esc_err *err) {
	return change_grant(transaction, args, true, err);
}

static int plan_regrant(struct esc_transaction *transaction, void *args, struct esc_err *err) {
	return change_grant(transaction, args, false, err);
}

static void code_args(struct esc_codec *codec, struct esc_grant_args *args) {
	esc_code_target(codec, &args->name);
	esc_code_name(codec, "importer", &args->importer);
}

ESC_DEFINE_TRANSACTION(esc_revoke_grant_op, "revoke-grant", ESC_OP_ON_ENV, "revoke", plan_revoke,
		       code_args);
ESC_DEFINE_TRANSACTION(esc_take_over_grant_op, "take-over-grant", ESC_OP_ON_ENV, "regrant",
		       plan_regrant, code_args);
