/* Reads and writes metadata items. Each is sealed for its own key, so none opens in another's
 * place. */

#include "core/repo/items/items.h"

static struct esc_str key_of(struct esc_arena *arena, const struct esc_record *record,
			     struct esc_str name) {
	return esc_layout_metadata(arena, record ? &record->id : NULL, name);
}

int esc_metadata_key(struct esc_repo *repo, const struct esc_record *record, struct esc_key *ret,
		     struct esc_err *err) {
	return record ? esc_data_key(repo, record, ret, err)
		      : esc_key_derive(&repo->audit_key, ESC_STR("escfs notes"), ret, err);
}

/* -EBADMSG if it is damaged. */
static int unseal(const struct esc_key *key, const struct esc_item *item, struct esc_arena *arena,
		  struct esc_metadata_item *ret, struct esc_err *err) {
	*ret = (struct esc_metadata_item){ .name = esc_arena_copy(
						   arena, esc_layout_metadata_name(item->key)),
					   .version = item->version };
	return item->is_damaged
		       ? -EBADMSG
		       : esc_key_unseal(key, item->key, item->value, arena, &ret->value, err);
}

/* `ret` must have room for all of the items. Damaged ones are left out, and fail the call. */
static int unseal_all(struct esc_repo *repo, const struct esc_record *record,
		      struct esc_items found, struct esc_arena *arena,
		      struct esc_metadata_items *ret, struct esc_err *err) {
	ESC_KEY(key);
	const struct esc_item *damaged = NULL;
	int rc = found.count ? esc_metadata_key(repo, record, &key, err) : 0;
	for (size_t i = 0; rc == 0 && i < found.count; i++) {
		rc = unseal(&key, &found.items[i], arena, &ret->items[ret->count], err);
		ret->count += rc == 0;
		if (rc == -EBADMSG) {
			damaged = damaged ? damaged : &found.items[i];
			esc_err_clear(err);
			rc = 0;
		}
	}
	if (rc != 0 || arena->exhausted)
		return rc != 0 ? rc : esc_fail_memory(err);
	ret->lacks_damaged = damaged;
	return damaged ? esc_layout_damaged(damaged->key, err) : 0;
}

int esc_repo_metadata(struct esc_repository *repository, const struct esc_record *record,
		      struct esc_str name, struct esc_arena *arena, struct esc_metadata_item *ret,
		      struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_repo *repo = esc_repo_of(repository);
	struct esc_str key = key_of(&scratch, record, name);
	struct esc_item item;
	int rc = esc_repo_get(repo, key, &scratch, &item, err);
	if (rc < 0)
		return rc;
	item.key = key;
	*ret = (struct esc_metadata_item){ .name = esc_arena_copy(arena, name),
					   .value = ESC_STR("") };
	return unseal_all(repo, record, (struct esc_items){ &item, item.version != 0 }, arena,
			  &(struct esc_metadata_items){ .items = ret }, err);
}

int esc_repo_metadata_items(struct esc_repository *repository, const struct esc_record *record,
			    struct esc_str prefix, struct esc_arena *arena,
			    struct esc_metadata_items *ret, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_repo *repo = esc_repo_of(repository);
	struct esc_items found;
	const struct esc_scan scan = { .prefix = key_of(&scratch, record, prefix) };
	int rc = esc_store_scan(repo->store, scan, &scratch, &found, err);
	if (rc < 0)
		return rc;
	*ret = (struct esc_metadata_items){ .items = ESC_NEW(arena, struct esc_metadata_item,
							     found.count) };
	return ret->items ? unseal_all(repo, record, found, arena, ret, err) : esc_fail_memory(err);
}

static int seal(struct esc_repo *repo, const struct esc_action *action, struct esc_arena *arena,
		struct esc_write *write, struct esc_err *err) {
	if (action->metadata.value.len > ESC_METADATA_BYTES_MAX)
		return esc_fail(err, -EFBIG, "%s is too large to store: the limit is %d KiB",
				ESC_QUOTE(action->metadata.name), ESC_METADATA_BYTES_MAX / 1024);
	ESC_KEY(key);
	int rc = esc_metadata_key(repo, action->record, &key, err);
	return rc < 0 ? rc
		      : esc_key_seal(&key, write->key, action->metadata.value, arena, &write->value,
				     err);
}

int esc_metadata_prepare(struct esc_repo *repo, const struct esc_action *action,
			 struct esc_arena *arena, struct esc_commit *commit, struct esc_err *err) {
	const struct esc_record *record = action->record;
	struct esc_write write = { .kind = action->kind == ESC_DO_PUT_METADATA ? ESC_PUT
									       : ESC_REMOVE,
				   .key = key_of(arena, record, action->metadata.name),
				   .announced = action->metadata.is_announced };
	int rc = write.kind == ESC_PUT ? seal(repo, action, arena, &write, err) : 0;
	if (rc < 0)
		return rc;
	if (record) /* or the item could outlive its environment */
		esc_commit_guard(commit, arena, esc_layout_record(arena, &record->name),
				 record->version);
	esc_commit_guard(commit, arena, write.key, action->metadata.version);
	esc_commit_write(commit, arena, write);
	return 0;
}
