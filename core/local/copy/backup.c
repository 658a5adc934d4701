#include "core/local/copy/backup.h"

#include "core/local/copy/frames.h"
#include "core/local/copy/owners.h"
#include "core/local/meta.h"
#include "core/local/note.h"

/* Any item but an entry of the log may be as large as a value can be. */
enum {
	PAGE_ITEMS = 32,
	PAGE_ENTRIES = 1000,
};

struct backup {
	struct esc_local *local;
	struct esc_frames *frames;
	esc_note_speller *spell;
};

struct search {
	struct esc_str key; /* of an item that belongs to an environment */
	struct esc_name owner;
};

/* Returns 1 once it has found the owner. */
static int match_owner(void *context, const struct esc_item *record, struct esc_err *err) {
	struct search *search = context;
	ESC_ARENA(arena);
	ESC_JSON(json) = esc_layout_decode(record->value);
	struct esc_id id;
	return esc_id_parse(json_string_value(json_object_get(json, "id")), &id) &&
	       esc_str_starts(search->key, esc_layout_env(&arena, &id).ptr) && !arena.exhausted &&
	       esc_name_extend(&search->owner, esc_layout_name(record->key), err) == 0;
}

/* A key names its environment only by an id. */
static int check_item(struct esc_local *local, const struct esc_item *item, struct esc_err *err) {
	struct search search = { item->key };
	int rc = esc_layout_check(item, err);
	if (rc == 0 ||
	    esc_local_each_environment(local, match_owner, &search, &(struct esc_err){ 0 }) <= 0)
		return rc;
	/* Deleting an environment takes its record, which is read with its tags. */
	bool can_delete = !esc_str_starts(esc_layout_env_part(item->key), "tag/");
	const struct esc_err cause = *err;
	esc_err_clear(err);
	return esc_fail(err, rc, "cannot back up %s: %s%s", search.owner.text, cause.msg,
			can_delete ? ", or copy what can be read of that environment and delete it"
				   : "");
}

static int copy_item(void *context, const struct esc_item *item, struct esc_err *err) {
	const struct backup *backup = context;
	ESC_ARENA(arena);
	if (esc_str_eq(item->key, ESC_META))
		return 0;
	struct esc_str value = item->value;
	int rc = check_item(backup->local, item, err);
	if (rc == 0)
		rc = esc_owners_convert(item->key, &value, ESC_BY_NAME, &arena, err);
	return rc != 0 ? rc : esc_frames_add(backup->frames, item->key, value, err);
}

static int copy_up_to_log(void *backup, const struct esc_item *item, struct esc_err *err) {
	return esc_str_cmp(item->key, ESC_STR(ESC_AUDIT_PREFIX)) < 0 ? copy_item(backup, item, err)
								     : 1;
}

static int copy_all(struct backup *backup, struct esc_err *err) {
	struct esc_scan before = { ESC_STR(""), .limit = PAGE_ITEMS };
	struct esc_scan log = { ESC_STR(ESC_AUDIT_PREFIX), .limit = PAGE_ENTRIES };
	struct esc_scan after = { ESC_STR(""), ESC_STR(ESC_AUDIT_PREFIX "\xff"), PAGE_ITEMS };
	int rc = esc_local_each(backup->local, before, copy_up_to_log, backup, err);
	if (rc >= 0)
		rc = esc_local_each(backup->local, log, copy_item, backup, err);
	return rc != 0 ? rc : esc_local_each(backup->local, after, copy_item, backup, err);
}

/* Adds the notes that name users once more, to take the place of their first copies. */
static int spell_notes(const struct backup *backup, const struct esc_record *record,
		       struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_notes notes = { 0 };
	struct esc_commit spelled = { 0 };
	int rc = esc_local_notes(&backup->local->source, record, ESC_STR(""), &arena, &notes, err);
	for (size_t i = 0; rc == 0 && i < notes.count; i++) {
		struct esc_action action = { ESC_DO_PUT_NOTE, record, .note = notes.items[i] };
		rc = backup->spell(&action.note, &arena, err);
		if (rc > 0)
			rc = esc_note_prepare(backup->local, &action, &arena, &spelled, err);
	}
	for (size_t i = 0; rc == 0 && i < spelled.write_count; i++)
		rc = esc_frames_add(backup->frames, spelled.writes[i].key, spelled.writes[i].value,
				    err);
	return rc == 0 && arena.exhausted ? esc_fail_memory(err) : rc;
}

static int spell_notes_of(void *context, const struct esc_item *item, struct esc_err *err) {
	const struct backup *backup = context;
	ESC_ARENA(arena);
	struct esc_source *source = &backup->local->source;
	struct esc_name name = { 0 };
	struct esc_record record;
	int rc = esc_name_extend(&name, esc_layout_name(item->key), err);
	if (rc == 0)
		rc = source->ops->record(source, &name, &arena, &record, err);
	if (rc == 0)
		rc = spell_notes(backup, &record, err);
	return rc != 0 ? esc_fail(err, rc, "cannot back up %s", name.text) : 0;
}

int esc_backup_write(struct esc_source *source, esc_note_speller *spell, int fd,
		     struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_FRAMES(frames, fd);
	struct esc_local *local = esc_local_of(source);
	struct backup backup = { local, &frames, spell };
	struct esc_item meta = { 0 };
	int rc = local->store->ops->snapshot(local->store, err);
	if (rc == 0)
		rc = esc_local_get(local, ESC_META, &arena, &meta, err);
	if (rc == 0)
		rc = esc_frames_write_header(&frames, meta.value, err);
	if (rc == 0)
		rc = esc_frames_unlock(&frames, &local->audit_key, err);
	if (rc == 0)
		rc = copy_all(&backup, err);
	if (rc == 0 && !source->is_shared)
		rc = esc_local_each_environment(local, spell_notes_of, &backup, err);
	if (rc == 0 && !source->is_shared)
		rc = spell_notes(&backup, NULL, err);
	return rc != 0 ? rc : esc_frames_end(&frames, err);
}
