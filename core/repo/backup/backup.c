#include "core/repo/backup/backup.h"

#include "core/repo/backup/frames.h"
#include "core/repo/items/items.h"
#include "core/repo/items/meta.h"
#include "core/repo/items/owners.h"
#include "core/repo/items/signature.h"

enum {
	PAGE_ENTRIES = 1000
};

struct backup {
	struct esc_repo *repo;
	struct esc_frames *frames;
	esc_metadata_exporter *export_item;
	size_t damaged;
};

/* A restore signs what it is given. So a damaged item that needs a signature is copied with no
 * value, which is damage there too, and what it held is set aside. */
static int copy_damaged(const struct backup *backup, const struct esc_item *item,
			struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_write aside = { 0 };
	int rc = esc_layout_set_aside(item, &arena, &aside, err);
	if (rc == 0)
		rc = esc_frames_add(backup->frames, aside.key, aside.value, err);
	return rc != 0 ? rc : esc_frames_add(backup->frames, item->key, ESC_STR(""), err);
}

static int copy_item(void *context, const struct esc_item *item, struct esc_err *err) {
	struct backup *backup = context;
	ESC_ARENA(arena);
	if (esc_str_eq(item->key, ESC_META))
		return 0;
	backup->damaged += item->is_damaged && !esc_layout_is_aside(item->key);
	if (item->is_damaged && esc_signature_is_needed(item->key))
		return copy_damaged(backup, item, err);
	struct esc_str value = item->value;
	int rc = esc_owners_convert(item->key, &value, ESC_BY_NAME, &arena, err);
	return rc != 0 ? rc : esc_frames_add(backup->frames, item->key, value, err);
}

static int copy_all(struct backup *backup, struct esc_err *err) {
	struct esc_scan log = { .prefix = ESC_STR(ESC_AUDIT_PREFIX), .limit = PAGE_ENTRIES };
	int rc = esc_repo_each_but_entries(backup->repo, copy_item, backup, err);
	return rc != 0 ? rc : esc_store_each(backup->repo->store, log, copy_item, backup, err);
}

/* Adds a second copy of each metadata item that names users, which overwrites the first on
 * restore. */
static int export_metadata(const struct backup *backup, const struct esc_record *record,
			   struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_metadata_items metadata_items = { 0 };
	struct esc_commit exported = { 0 };
	int rc = esc_repo_metadata_items(&backup->repo->repository, record, ESC_STR(""), &arena,
					 &metadata_items, err);
	if (metadata_items.lacks_damaged) {
		esc_err_clear(err);
		rc = 0;
	}
	for (size_t i = 0; rc == 0 && i < metadata_items.count; i++) {
		struct esc_action action = { .kind = ESC_DO_PUT_METADATA,
					     .record = record,
					     .metadata = metadata_items.items[i] };
		rc = backup->export_item(&action.metadata, &arena, err);
		if (rc > 0)
			rc = esc_metadata_prepare(backup->repo, &action, &arena, &exported, err);
	}
	for (size_t i = 0; rc == 0 && i < exported.write_count; i++)
		rc = esc_frames_add(backup->frames, exported.writes[i].key,
				    exported.writes[i].value, err);
	return rc == 0 && arena.exhausted ? esc_fail_memory(err) : rc;
}

static int export_env_metadata(void *context, const struct esc_item *item, struct esc_err *err) {
	const struct backup *backup = context;
	ESC_ARENA(arena);
	struct esc_repository *repository = &backup->repo->repository;
	struct esc_name name = { 0 };
	struct esc_record record;
	if (item->is_damaged)
		return 0;
	int rc = esc_name_extend(&name, esc_layout_name(item->key), err);
	if (rc == 0)
		rc = repository->ops->record(repository, &name, &arena, &record, err);
	if (rc == 0)
		rc = export_metadata(backup, &record, err);
	return rc != 0 ? esc_fail(err, rc, "cannot back up %s", name.text) : 0;
}

int esc_backup_write(struct esc_repository *repository, esc_metadata_exporter *export_item, int fd,
		     struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_FRAMES(frames, fd);
	struct esc_repo *repo = esc_repo_of(repository);
	struct backup backup = { .repo = repo, .frames = &frames, .export_item = export_item };
	struct esc_item meta = { 0 };
	int rc = repo->store->ops->snapshot(repo->store, err);
	if (rc == 0)
		rc = esc_repo_get(repo, ESC_META, &arena, &meta, err);
	if (rc == 0)
		rc = esc_frames_write_header(&frames, meta.value, err);
	if (rc == 0)
		rc = esc_frames_unlock(&frames, &repo->audit_key, err);
	if (rc == 0)
		rc = copy_all(&backup, err);
	if (rc == 0 && !repository->is_shared)
		rc = esc_repo_each_environment(repo, export_env_metadata, &backup, err);
	if (rc == 0 && !repository->is_shared)
		rc = export_metadata(&backup, NULL, err);
	if (rc == 0)
		rc = esc_frames_end(&frames, err);
	return rc != 0 ? rc : backup.damaged > 0;
}

int esc_backup_is_of(struct esc_repository *repository, int fd, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_FRAMES(frames, fd);
	struct esc_err cause = { 0 };
	int rc = esc_frames_read_header(&frames, &(struct esc_str){ 0 }, &cause);
	if (rc == 0)
		rc = esc_frames_unlock(&frames, &esc_repo_of(repository)->audit_key, &cause);
	if (rc == 0)
		rc = esc_frames_next(&frames, &arena, &(struct esc_commit){ 0 }, &cause);
	if (rc == 0 || rc == -EBADMSG)
		return rc == 0;
	return esc_fail(err, rc, "%s", cause.msg);
}
