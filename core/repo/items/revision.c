/* Stores each definition sealed as a whole, and cut into chunks that never change. Sealing the
 * whole also protects a secret that was pasted into a comment, or never marked. */

#include <inttypes.h>

#include "core/repo/items/items.h"

int esc_revision_prepare(struct esc_repo *repo, const struct esc_action *action,
			 struct esc_arena *arena, struct esc_commit *commit,
			 struct esc_commit *chunks, struct esc_err *err) {
	const struct esc_id *id = &action->record->id;
	struct esc_str key = esc_layout_revision(arena, id, action->saved.revision);
	ESC_KEY(data_key);
	struct esc_id blob; /* random, so that writers who race for one number keep apart */
	struct esc_str sealed;
	int rc = esc_data_key(repo, action->record, &data_key, err);
	if (rc == 0)
		rc = esc_random(blob.bytes, sizeof(blob.bytes), err);
	if (rc == 0)
		rc = esc_key_seal(&data_key, key, action->text, arena, &sealed, err);
	if (rc != 0)
		return rc;

	const char *prefix = esc_layout_chunks(arena, id, &blob).ptr;
	for (size_t at = 0; at < sealed.len; at += ESC_STORE_VALUE_BYTES_MAX)
		esc_commit_put(
			chunks, arena,
			esc_arena_printf(arena, "%s%04zu", prefix, at / ESC_STORE_VALUE_BYTES_MAX),
			esc_str_slice(sealed, at,
				      ESC_MIN(at + ESC_STORE_VALUE_BYTES_MAX, sealed.len)));
	json_t *imports = json_array();
	for (size_t i = 0; i < action->saved.imports.count; i++)
		imports = esc_layout_append(imports,
					    esc_layout_string(action->saved.imports.items[i]));
	json_t *json = esc_layout_author_stamp(
		json_pack("{ss sI so}", "blob", ESC_ID_TEXT(&blob), "revision",
			  (json_int_t)action->saved.revision, "imports", imports),
		action->saved.made);
	esc_commit_put(commit, arena, key, esc_layout_encode(arena, json));
	return 0;
}

struct esc_str esc_revision_lost(struct esc_arena *arena, uint32_t number,
				 struct esc_author_stamp stamp) {
	json_t *json =
		json_pack("{sb sI s[]}", "lost", true, "revision", (json_int_t)number, "imports");
	return esc_layout_encode(arena, esc_layout_author_stamp(json, stamp));
}

/* Joins a revision's chunks, damaged ones too, since unsealing them is the better test. -EBADMSG,
 * with no message, if the revision names none, and -ENODATA if it is lost. */
static int read_chunks(struct esc_repo *repo, const struct esc_id *id, const json_t *revision,
		       struct esc_buf *ret, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_id blob;
	if (json_is_true(json_object_get(revision, "lost")))
		return -ENODATA;
	if (!esc_id_parse(json_string_value(json_object_get(revision, "blob")), &blob))
		return -EBADMSG;
	const struct esc_scan scan = { .prefix = esc_layout_chunks(&arena, id, &blob) };
	struct esc_items chunks = { 0 };
	int rc = esc_store_scan(repo->store, scan, &arena, &chunks, err);
	for (size_t i = 0; rc == 0 && i < chunks.count; i++)
		esc_buf_add(ret, chunks.items[i].value);
	return ret->failed ? esc_fail_memory(err) : rc;
}

/* As read_chunks(), but -ENOENT, with no message, if the revision is not there. */
static int read_sealed(struct esc_repo *repo, const struct esc_id *id, struct esc_str key,
		       struct esc_buf *ret, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_item item;
	int rc = esc_repo_get(repo, key, &arena, &item, err);
	if (rc < 0 || !item.version)
		return rc < 0 ? rc : -ENOENT;
	ESC_JSON(json) = esc_layout_decode(item.value);
	rc = read_chunks(repo, id, json, ret, err);
	if (rc != 0 || ret->len)
		return rc;
	/* The environment may have been deleted between the two reads. */
	rc = esc_repo_get(repo, key, &arena, &item, err);
	return rc == 0 && !item.version ? -ENOENT : rc;
}

int esc_revision_verify(struct esc_repo *repo, const struct esc_record *record,
			const struct esc_key *data_key, uint32_t number,
			const struct esc_item *item, struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_BUF(sealed);
	ESC_JSON(json) = item->version && !item->is_damaged ? esc_layout_decode(item->value) : NULL;
	int rc = esc_layout_integer(json, "revision") == number
			 ? read_chunks(repo, &record->id, json, &sealed, err)
			 : -EBADMSG;
	if (rc != 0)
		return rc == -ENODATA ? 0 : rc;
	return esc_key_unseal(data_key, item->key, esc_buf_str(&sealed), &arena,
			      &(struct esc_str){ 0 }, err);
}

bool esc_repo_is_damaged(struct esc_repository *repository, const struct esc_record *record,
			 uint32_t revision) {
	struct esc_repo *repo = esc_repo_of(repository);
	ESC_ARENA(arena);
	ESC_KEY(data_key);
	struct esc_err ignored = { 0 };
	struct esc_item item;
	struct esc_str key = esc_layout_revision(&arena, &record->id, revision);
	if (esc_store_get(repo->store, key, &arena, &item, &ignored) != 0 ||
	    esc_data_key(repo, record, &data_key, &ignored) != 0)
		return false;
	ESC_JSON(json) = item.version ? esc_layout_decode(item.value) : NULL;
	return json_is_true(json_object_get(json, "lost")) ||
	       esc_revision_verify(repo, record, &data_key, revision, &item, &ignored) == -EBADMSG;
}

int esc_repo_definition(struct esc_repository *repository, const struct esc_record *record,
			uint32_t revision, struct esc_arena *arena, struct esc_str *ret,
			struct esc_err *err) {
	struct esc_repo *repo = esc_repo_of(repository);
	struct esc_str key = esc_layout_revision(arena, &record->id, revision);
	ESC_BUF(sealed);
	int rc = arena->exhausted ? esc_fail_memory(err)
				  : read_sealed(repo, &record->id, key, &sealed, err);
	if (rc == -ENOENT)
		return esc_fail(err, rc, "%s has no revision %" PRIu32, record->name.text,
				revision);
	if (rc == -ENODATA)
		return esc_fail(err, -EIO,
				"revision %" PRIu32 " of %s was damaged, and has been set aside",
				revision, record->name.text);
	ESC_KEY(data_key);
	if (rc == 0)
		rc = esc_data_key(repo, record, &data_key, err);
	if (rc == 0)
		rc = esc_key_unseal(&data_key, key, esc_buf_str(&sealed), arena, ret, err);
	return rc == -EBADMSG ? esc_layout_damaged(key, err) : rc;
}

int esc_repo_history(struct esc_repository *repository, const struct esc_record *record,
		     uint32_t first, struct esc_arena *arena, struct esc_history *ret,
		     struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_scan scan = { .after = esc_layout_revision(&scratch, &record->id, first - 1) };
	scan.prefix = esc_arena_printf(&scratch, "%srevision/",
				       esc_layout_env(&scratch, &record->id).ptr);
	struct esc_items found;
	int rc = esc_repo_scan(esc_repo_of(repository), scan, &scratch, &found, err);
	*ret = (struct esc_history){ 0 };
	for (size_t i = 0; rc == 0 && i < found.count; i++) {
		ESC_JSON(json) = esc_layout_decode(found.items[i].value);
		struct esc_revision_info saved = { .revision = (uint32_t)esc_layout_integer(
							   json, "revision"),
						   .made = esc_layout_read_author_stamp(json) };
		if (saved.revision != first + i)
			return esc_layout_damaged(found.items[i].key, err);
		if (saved.revision > record->latest) /* saved since the record was read */
			break;
		saved.is_lost = json_is_true(json_object_get(json, "lost"));
		const json_t *imports = json_object_get(json, "imports");
		for (size_t k = 0; k < json_array_size(imports); k++)
			ESC_APPEND(arena, saved.imports.items, saved.imports.count,
				   esc_layout_copy(json_array_get(imports, k), arena));
		ESC_APPEND(arena, ret->items, ret->count, saved);
	}
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}
