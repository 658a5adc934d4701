#include "core/repo/check.h"

#include "core/base/map.h"
#include "core/repo/items/items.h"
#include "core/repo/log/log.h"

enum {
	ITEMS_PER_PAGE = 32,
};

/* An environment, as far as its record could be read. */
struct env_info {
	struct esc_name name;
	struct esc_id id;
	uint32_t latest;
	bool is_valid;
};

struct check {
	struct esc_repo *repo;
	struct esc_arena *arena;
	struct esc_faults faults;
	struct esc_map reported;     /* keys */
	struct esc_map environments; /* struct env_info, by the prefix of the environment's items */
};

static void check_done(struct check *check) {
	esc_map_done(&check->reported);
	esc_map_done(&check->environments);
}

static int report(struct check *check, struct esc_fault fault, struct esc_err *err) {
	if (esc_map_get(&check->reported, fault.key))
		return 0;
	fault.key = esc_arena_copy(check->arena, fault.key);
	ESC_APPEND(check->arena, check->faults.items, check->faults.count, fault);
	return check->arena->exhausted || esc_map_put(&check->reported, fault.key, check) < 0
		       ? esc_fail_memory(err)
		       : 0;
}

static struct esc_fault fault_of(const struct esc_item *item, const struct esc_name *owner) {
	return (struct esc_fault){ .kind = item->version ? ESC_FAULT_ALTERED : ESC_FAULT_MISSING,
				   .key = item->key,
				   .version = item->version,
				   .owner = owner ? *owner : (struct esc_name){ 0 } };
}

static int each(struct check *check, struct esc_str prefix, esc_item_visitor *visit,
		struct esc_err *err) {
	return esc_store_each(check->repo->store,
			      (struct esc_scan){ .prefix = prefix, .limit = ITEMS_PER_PAGE }, visit,
			      check, err);
}

static int check_parents(struct check *check, const struct esc_name *name, struct esc_err *err) {
	int rc = 0;
	for (enum esc_level level = ESC_ORG; rc == 0 && level < name->level; level++) {
		ESC_ARENA(arena);
		struct esc_name parent = esc_name_ancestor(name, level);
		struct esc_item item = { 0 };
		rc = esc_store_get(check->repo->store, esc_layout_record(&arena, &parent), &arena,
				   &item, err);
		if (rc == 0 && !item.version)
			rc = report(check, fault_of(&item, &parent), err);
	}
	return rc;
}

/* Returns 1 if the environment has been deleted, or saved, since the record was written. */
static int is_outdated(struct check *check, const struct esc_record *record, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_item gone = { 0 }, next = { 0 };
	int rc = esc_store_get(check->repo->store, esc_layout_gone(&arena, &record->name), &arena,
			       &gone, err);
	if (rc == 0)
		rc = esc_store_get(check->repo->store,
				   esc_layout_revision(&arena, &record->id, record->latest + 1),
				   &arena, &next, err);
	ESC_JSON(json) = gone.version && !gone.is_damaged ? esc_layout_decode(gone.value) : NULL;
	struct esc_id id;
	bool is_deleted = esc_id_parse(json_string_value(json_object_get(json, "id")), &id) &&
			  esc_id_eq(&id, &record->id);
	return rc != 0 ? rc : is_deleted || (next.version && !next.is_damaged);
}

static int check_revision(struct check *check, const struct esc_record *record,
			  const struct esc_key *data_key, uint32_t number, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_item item = { 0 };
	int rc = esc_store_get(check->repo->store, esc_layout_revision(&arena, &record->id, number),
			       &arena, &item, err);
	if (rc == 0)
		rc = esc_revision_verify(check->repo, record, data_key, number, &item, err);
	if (rc != -EBADMSG)
		return rc;
	struct esc_fault fault = fault_of(&item, &record->name);
	fault.revision = number;
	return report(check, fault, err);
}

struct metadata_check {
	struct check *check;
	const struct esc_name *owner;
	const struct esc_key *key;
};

static int check_metadata_item(void *context, const struct esc_item *item, struct esc_err *err) {
	const struct metadata_check *metadata_check = context;
	ESC_ARENA(arena);
	int rc = esc_key_unseal(metadata_check->key, item->key, item->value, &arena,
				&(struct esc_str){ 0 }, err);
	return rc == -EBADMSG
		       ? report(metadata_check->check, fault_of(item, metadata_check->owner), err)
		       : rc;
}

/* Checks the metadata of an environment or, with no record, of the store. */
static int check_metadata(struct check *check, const struct esc_record *record,
			  const struct esc_key *key, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_scan scan = { .prefix = esc_layout_metadata(&arena, record ? &record->id : NULL,
							       ESC_STR("")),
				 .limit = ITEMS_PER_PAGE };
	struct metadata_check metadata_check = { .check = check,
						 .owner = record ? &record->name : NULL,
						 .key = key };
	return arena.exhausted ? esc_fail_memory(err)
			       : esc_store_each(check->repo->store, scan, check_metadata_item,
						&metadata_check, err);
}

/* -EBADMSG, with no message, if the data key is damaged. */
static int check_sealed(struct check *check, const struct esc_record *record, struct esc_err *err) {
	ESC_KEY(key);
	int rc = esc_data_key_unwrap(check->repo, esc_str_of(ESC_ID_TEXT(&record->id)), record->key,
				     &key, err);
	for (uint32_t i = 0; rc == 0 && i < record->latest; i++)
		rc = check_revision(check, record, &key, i + 1, err);
	return rc != 0 ? rc : check_metadata(check, record, &key, err);
}

/* If two records have one id, the valid one wins, since the damaged one may be a copy of it. */
static int add_environment(struct check *check, struct env_info env_info,
			   struct esc_str *ret_prefix, struct esc_err *err) {
	*ret_prefix = esc_layout_env(check->arena, &env_info.id);
	if (!env_info.is_valid && esc_map_get(&check->environments, *ret_prefix))
		return 0;
	struct env_info *kept = ESC_NEW(check->arena, struct env_info, 1);
	if (!kept || esc_map_put(&check->environments, *ret_prefix, kept) < 0)
		return esc_fail_memory(err);
	*kept = env_info;
	return 0;
}

/* Returns 1 if it is outdated, and -EBADMSG, with no message, if it is altered. */
static int verify_record(struct check *check, const struct esc_item *item,
			 struct esc_record *record, struct esc_err *err) {
	ESC_ARENA(arena);
	int rc = item->is_damaged ? -EBADMSG : esc_record_decode(item->value, &arena, record, err);
	if (rc == 0)
		rc = is_outdated(check, record, err);
	if (rc == 0)
		rc = check_parents(check, &record->name, err);
	return rc == 0 && record->name.level == ESC_ENV ? check_sealed(check, record, err) : rc;
}

static int check_record(void *context, const struct esc_item *item, struct esc_err *err) {
	struct check *check = context;
	ESC_ARENA(arena);
	struct esc_record record = { 0 };
	if (esc_name_extend(&record.name, esc_layout_name(item->key), NULL) < 0 ||
	    !esc_str_eq(item->key, esc_layout_record(&arena, &record.name)))
		return arena.exhausted ? esc_fail_memory(err)
				       : report(check, fault_of(item, NULL), err);
	int result = verify_record(check, item, &record, err);
	if (result < 0 && result != -EBADMSG)
		return result;
	struct esc_fault fault = fault_of(item, &record.name);
	fault.kind = result > 0 ? ESC_FAULT_OUTDATED : ESC_FAULT_ALTERED;
	struct env_info env_info = { .name = record.name,
				     .latest = record.latest,
				     .is_valid = result == 0 };
	int rc = record.name.level == ESC_ENV && esc_record_guess_id(item->value, &env_info.id)
			 ? add_environment(check, env_info, &fault.contents, err)
			 : 0;
	return rc != 0 || env_info.is_valid ? rc : report(check, fault, err);
}

/* Reports revisions that have no record, unless a repair has set the record aside. */
static int check_orphan(struct check *check, struct esc_str prefix, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_item marker = { 0 };
	if (esc_map_get(&check->reported, prefix))
		return 0;
	int rc = esc_store_get(check->repo->store, esc_layout_orphans(&arena, prefix), &arena,
			       &marker, err);
	if (rc != 0 || marker.version)
		return rc;
	return report(check,
		      (struct esc_fault){ .kind = ESC_FAULT_MISSING,
					  .key = prefix,
					  .contents = esc_arena_copy(check->arena, prefix) },
		      err);
}

/* In etcd, format 1 has neither signatures nor checksums, so only an item's form can show
 * damage. */
static bool is_malformed(const struct esc_item *item, const struct env_info *env_info) {
	struct esc_str part = esc_layout_env_part(item->key);
	if (esc_str_starts(part, "grant/"))
		return esc_grant_is_malformed(item->value);
	if (!esc_str_starts(part, "tag/"))
		return false;
	ESC_JSON(json) = esc_layout_decode(item->value);
	json_int_t revision = esc_layout_integer(json, "revision");
	return revision < 1 || (env_info && env_info->is_valid && revision > env_info->latest);
}

static int check_item(void *context, const struct esc_item *item, struct esc_err *err) {
	struct check *check = context;
	if (esc_layout_is_aside(item->key))
		return 0;
	struct esc_str prefix = esc_layout_env_prefix(item->key);
	const struct env_info *env_info = esc_map_get(&check->environments, prefix);
	if (item->is_damaged || is_malformed(item, env_info))
		return report(check, fault_of(item, env_info ? &env_info->name : NULL), err);
	return !env_info && esc_str_starts(esc_layout_env_part(item->key), "revision/")
		       ? check_orphan(check, prefix, err)
		       : 0;
}

static int check_unless_log(void *check, const struct esc_item *item, struct esc_err *err) {
	return esc_layout_is_log(item->key) ? 0 : check_item(check, item, err);
}

static int report_log(void *check, const struct esc_item *item, struct esc_err *err) {
	return report(check, fault_of(item, NULL), err);
}

static int fail_if_altered(void *unused, const struct esc_item *item, struct esc_err *err) {
	(void)unused;
	return esc_layout_is_aside(item->key) ? 0 : esc_layout_check(item, err);
}

int esc_repo_find_altered(struct esc_repository *repository, struct esc_err *err) {
	return esc_repo_each_but_entries(esc_repo_of(repository), fail_if_altered, NULL, err);
}

int esc_repo_check(struct esc_repository *repository, struct esc_arena *arena,
		   struct esc_faults *ret, struct esc_err *err) {
	struct esc_repo *repo = esc_repo_of(repository);
	ESC_AUTO(check_done) struct check check = { .repo = repo, .arena = arena };
	ESC_KEY(key);
	int rc = repo->store->ops->snapshot(repo->store, err);
	if (rc == 0)
		rc = each(&check, ESC_STR(ESC_RECORD_PREFIX), check_record, err);
	if (rc == 0)
		rc = esc_metadata_key(repo, NULL, &key, err);
	if (rc == 0)
		rc = check_metadata(&check, NULL, &key, err);
	if (rc == 0)
		rc = esc_repo_each_but_entries(repo, check_unless_log, &check, err);
	if (rc == 0)
		rc = esc_log_check(repo, false, report_log, &check, err);
	*ret = check.faults;
	return rc;
}
