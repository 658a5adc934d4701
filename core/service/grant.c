#include "core/service/grant.h"

#include <stdlib.h>

#include "core/base/user.h"
#include "core/service/transaction.h"

/* A group that the user database vouched for counts only while it still does. */
static struct esc_caller maker_of(const struct esc_grant *grant, struct esc_arena *arena) {
	gid_t *groups = ESC_NEW(arena, gid_t, grant->group_count);
	struct esc_gids listed = { 0 };
	if (grant->listed)
		listed = esc_listed_groups(grant->made.uid, arena);
	size_t count = 0;
	for (size_t i = 0; groups && i < grant->group_count; i++)
		if (i >= grant->listed || esc_gids_have(listed, grant->groups[i]))
			groups[count++] = grant->groups[i];
	return (struct esc_caller){ grant->made.uid, (gid_t)-1, .groups = groups,
				    .group_count = count };
}

static bool may_be_void(const struct esc_grant *grant, uid_t importer_owner) {
	return grant->made.uid != 0 && grant->made.uid == importer_owner;
}

/* Otherwise whoever once could open an environment could keep reading it through one of their own.
 * Returns 1, 0 or -errno. */
static int is_void(struct esc_service *service, const struct esc_grant *grant,
		   const struct esc_record *imported, uid_t importer_owner, struct esc_err *err) {
	if (!may_be_void(grant, importer_owner))
		return 0;
	ESC_ARENA(arena);
	ESC_HELD(held);
	struct esc_caller maker = maker_of(grant, &arena);
	int rc = arena.exhausted ? esc_fail_memory(err)
				 : esc_guard_reach(service, &maker, &imported->name, &held, err);
	if (rc != -EACCES)
		return rc < 0 ? rc : !esc_policy_allows(&imported->policy, &maker, ESC_MAY_OPEN);
	esc_err_clear(err);
	return 1;
}

/* Whether it could be void once the user database has taken groups away. One group is enough to
 * shut out, so it is enough to try it with none of them, and with each alone. */
static bool turns_on_listed(struct esc_service *service, const struct esc_grant *grant,
			    const struct esc_record *imported, uid_t importer_owner) {
	ESC_ARENA(arena);
	size_t listed = ESC_MIN(grant->listed, grant->group_count);
	struct esc_grant trial = *grant;
	trial.listed = 0;
	trial.group_count = grant->group_count - listed + 1;
	trial.groups = ESC_NEW(&arena, gid_t, trial.group_count);
	if (!trial.groups)
		return true;
	for (size_t i = 1; i < trial.group_count; i++)
		trial.groups[i] = grant->groups[listed + i - 1];
	for (size_t i = 0; i <= listed; i++) {
		trial.groups[0] = i < listed ? grant->groups[i] : (gid_t)-1;
		if (is_void(service, &trial, imported, importer_owner, &(struct esc_err){ 0 }) != 0)
			return true;
	}
	return false;
}

struct sought {
	struct esc_source *source;
	struct {
		char kind[2]; /* a NUL keeps it apart from the keys that are names */
		struct esc_id imported, importer;
	} key;
};

static int load_grant(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct sought *sought = context;
	item->content = ESC_NEW(&item->arena, struct esc_grants, 1);
	if (!item->content)
		return esc_fail_memory(err);
	return sought->source->ops->grants(sought->source, &sought->key.imported,
					   &sought->key.importer, &item->arena, item->content, err);
}

/* The content is a `struct esc_grants`, with one at most. */
static int find_grant(struct esc_service *service, const struct esc_record *imported,
		      const struct esc_id *importer, struct esc_cached **ret, struct esc_err *err) {
	struct sought sought = { service->source, { { '\0', 'g' }, imported->id, *importer } };
	char owner[sizeof(imported->name.text) + 1];
	stpcpy(stpcpy(owner, imported->name.text), "/");
	struct esc_fetch fetch = { { (const char *)&sought.key, sizeof(sought.key) },
				   esc_str_of(owner),
				   ESC_MAY_WAIT,
				   load_grant,
				   &sought };
	return esc_cache_get(&service->cache, &fetch, ret, err);
}

int esc_grant_check(struct esc_service *service, const struct esc_record *imported,
		    const struct esc_importer *importer, struct esc_str dependent,
		    bool *rests_on_groups, struct esc_err *err) {
	ESC_HELD(held);
	int rc = find_grant(service, imported, &importer->id, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_grants found = *(const struct esc_grants *)held->content;
	if (!found.count)
		return esc_fail(err, -EACCES,
				"%s has no grant to import %s; someone who can open that must save "
				"it again",
				importer->name.text, imported->name.text);
	for (enum esc_level level = ESC_ORG;
	     rc == 0 && level < ESC_ENV && may_be_void(found.items, importer->owner); level++)
		rc = esc_cache_depend(&service->cache, dependent,
				      esc_str_of(esc_name_ancestor(&imported->name, level).text),
				      err);
	if (rc == 0 && found.items->listed)
		*rests_on_groups |=
			turns_on_listed(service, found.items, imported, importer->owner);
	if (rc == 0)
		rc = is_void(service, found.items, imported, importer->owner, err);
	if (rc > 0)
		return esc_fail(err, -EACCES,
				"the owner of %s can no longer open %s, whose owner can allow the "
				"import with `escfs env access regrant`",
				importer->name.text, imported->name.text);
	return rc;
}

static void note_groups(struct esc_grant *grant, const struct esc_caller *caller,
			struct esc_arena *arena) {
	size_t count = caller->group_count + 1, unlisted = count;
	grant->groups = ESC_NEW(arena, gid_t, count);
	if (!grant->groups)
		return;
	grant->group_count = count;
	struct esc_gids listed = esc_listed_groups(caller->uid, arena);
	for (size_t i = 0; i < count; i++) {
		gid_t gid = i < caller->group_count ? caller->groups[i] : caller->gid;
		grant->groups[esc_gids_have(listed, gid) ? grant->listed++ : --unlisted] = gid;
	}
}

void esc_grant_add(struct esc_transaction *transaction, const struct esc_record *imported,
		   const struct esc_record *importer) {
	if (esc_change_grants(&transaction->change, &imported->id, &importer->id))
		return;
	struct esc_grant *grant = ESC_NEW(transaction->arena, struct esc_grant, 1);
	struct esc_record *copy = ESC_NEW(transaction->arena, struct esc_record, 1);
	if (!grant || !copy)
		return;
	*copy = (struct esc_record){ .name = imported->name, .id = imported->id };
	*grant =
		(struct esc_grant){ imported->id, importer->id, importer->name, transaction->mark };
	if (transaction->caller->uid != 0)
		note_groups(grant, transaction->caller, transaction->arena);
	esc_transaction_add(transaction, (struct esc_action){ ESC_DO_GRANT, copy, .grant = grant });
}

int esc_grant_importer(struct esc_service *service, const struct esc_grant *grant,
		       struct esc_cached **ret, struct esc_err *err) {
	int rc = esc_catalog_record(service, &grant->importer_name, ESC_MAY_WAIT, ret, err);
	if (rc != 0)
		return rc;
	const struct esc_record *importer = (*ret)->content;
	if (!importer->exists || !esc_id_eq(&importer->id, &grant->importer))
		esc_cached_release(ret);
	return 0;
}

static int by_importer(const void *a, const void *b) {
	return strcmp(((const struct esc_standing_grant *)a)->grant.importer_name.text,
		      ((const struct esc_standing_grant *)b)->grant.importer_name.text);
}

int esc_grants_list(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_arena *arena,
		    struct esc_standing_grant **ret, size_t *ret_count, struct esc_err *err) {
	ESC_HELD(held);
	int rc = esc_guard_find(service, caller, name, 0, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	struct esc_grants grants = { 0 };
	rc = esc_guard_admin(record, caller, err);
	if (rc == 0)
		rc = service->source->ops->grants(service->source, &record->id, NULL, arena,
						  &grants, err);
	*ret = NULL;
	*ret_count = 0;
	for (size_t i = 0; rc >= 0 && i < grants.count; i++) {
		ESC_HELD(importer);
		rc = esc_grant_importer(service, &grants.items[i], &importer, err);
		if (rc < 0 || !importer)
			continue;
		rc = is_void(service, &grants.items[i], record,
			     ((const struct esc_record *)importer->content)->policy.uid, err);
		ESC_APPEND(arena, *ret, *ret_count,
			   (struct esc_standing_grant){ grants.items[i], rc > 0 });
	}
	if (*ret)
		qsort(*ret, *ret_count, sizeof(**ret), by_importer);
	return rc >= 0 && arena->exhausted ? esc_fail_memory(err) : ESC_MIN(rc, 0);
}

struct amendment {
	const struct esc_name *importer;
	bool revoke;
};

static int plan_amendment(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct amendment *amendment = context;
	struct esc_source *source = transaction->service->source;
	const struct esc_record *record = transaction->record;
	ESC_HELD(held);
	int rc = esc_guard_admin(record, transaction->caller, err);
	if (rc == 0 && !amendment->revoke)
		rc = esc_guard_rights(record, transaction->caller, ESC_MAY_OPEN, err);
	if (rc == 0)
		rc = esc_catalog_record(transaction->service, amendment->importer, ESC_MAY_WAIT,
					&held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *importer = held->content;
	struct esc_grants found;
	rc = source->ops->grants(source, &record->id, &importer->id, transaction->arena, &found,
				 err);
	if (rc != 0)
		return rc;
	if (!found.count)
		return esc_fail(
			err, -ENOENT,
			"%s has no grant on %s; `escfs env access grants` lists those that do",
			importer->name.text, record->name.text);
	if (amendment->revoke)
		esc_transaction_add(transaction, (struct esc_action){ ESC_DO_REVOKE, record,
								      .grant = found.items });
	else
		esc_grant_add(transaction, record, importer);
	esc_transaction_record(
		transaction, record,
		(struct esc_event){ .detail = esc_str_of(amendment->importer->text) });
	return 0;
}

int esc_grant_revoke(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_name *name, const struct esc_name *importer,
		     struct esc_err *err) {
	return esc_transact(service, caller, name, "revoke", plan_amendment,
			    &(struct amendment){ importer, true }, err);
}

int esc_grant_take_over(struct esc_service *service, const struct esc_caller *caller,
			const struct esc_name *name, const struct esc_name *importer,
			struct esc_err *err) {
	return esc_transact(service, caller, name, "regrant", plan_amendment,
			    &(struct amendment){ importer, false }, err);
}
