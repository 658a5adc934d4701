#include "core/repo/items/layout.h"

#include <inttypes.h>

#include "core/model/owner.h"

#define METADATA_PREFIX "note/"

enum {
	/* Any item but an entry of the log may be as large as a value can be. */
	ITEMS_PER_PAGE = 32
};

struct esc_str esc_layout_record(struct esc_arena *arena, const struct esc_name *name) {
	return esc_arena_printf(arena, ESC_RECORD_PREFIX "%d/%s", name->level, name->text);
}

struct esc_str esc_layout_children(struct esc_arena *arena, const struct esc_name *name) {
	return esc_arena_printf(arena, ESC_RECORD_PREFIX "%d/%s%s", name->level + 1, name->text,
				name->level == ESC_ROOT ? "" : "/");
}

struct esc_str esc_layout_name(struct esc_str key) {
	return esc_str_from(key, ESC_MIN(key.len, strlen(ESC_RECORD_PREFIX "1/")));
}

struct esc_str esc_layout_grant_changes(struct esc_arena *arena, const struct esc_name *name) {
	return esc_arena_printf(arena, ESC_RECORD_PREFIX "0/%s/", name->text);
}

struct esc_str esc_layout_env_changes(struct esc_arena *arena, const struct esc_name *name) {
	return esc_arena_printf(arena, ESC_RECORD_PREFIX "0/%s", name->text);
}

struct esc_str esc_layout_gone(struct esc_arena *arena, const struct esc_name *name) {
	return esc_arena_printf(arena, ESC_GONE_PREFIX "%s", name->text);
}

struct esc_str esc_layout_env(struct esc_arena *arena, const struct esc_id *id) {
	return esc_arena_printf(arena, "env/%s/", ESC_ID_TEXT(id));
}

struct esc_str esc_layout_env_part(struct esc_str key) {
	size_t len = strlen("env//") + sizeof(struct esc_id_text) - 1;
	return esc_str_starts(key, "env/") && key.len > len ? esc_str_from(key, len) : ESC_STR("");
}

struct esc_str esc_layout_env_prefix(struct esc_str key) {
	struct esc_str part = esc_layout_env_part(key);
	return esc_str_slice(key, 0, part.len ? key.len - part.len : 0);
}

struct esc_str esc_layout_tag(struct esc_arena *arena, const struct esc_id *id,
			      struct esc_str tag) {
	return esc_arena_printf(arena, "env/%s/tag/%.*s", ESC_ID_TEXT(id), (int)tag.len, tag.ptr);
}

struct esc_str esc_layout_revision(struct esc_arena *arena, const struct esc_id *id,
				   uint32_t number) {
	return esc_arena_printf(arena, "env/%s/revision/%010" PRIu32, ESC_ID_TEXT(id), number);
}

struct esc_str esc_layout_chunks(struct esc_arena *arena, const struct esc_id *id,
				 const struct esc_id *blob) {
	return esc_arena_printf(arena, "env/%s/chunk/%s/", ESC_ID_TEXT(id), ESC_ID_TEXT(blob));
}

struct esc_str esc_layout_grant(struct esc_arena *arena, const struct esc_id *imported,
				const struct esc_id *importer) {
	return esc_arena_printf(arena, "env/%s/grant/%s", ESC_ID_TEXT(imported),
				importer ? ESC_ID_TEXT(importer) : "");
}

struct esc_str esc_layout_metadata(struct esc_arena *arena, const struct esc_id *id,
				   struct esc_str name) {
	return esc_arena_printf(arena, "%s" METADATA_PREFIX "%.*s",
				id ? esc_layout_env(arena, id).ptr : "", (int)name.len,
				name.len ? name.ptr : "");
}

struct esc_str esc_layout_metadata_name(struct esc_str key) {
	size_t start = esc_str_find(key, ESC_STR(METADATA_PREFIX)) + strlen(METADATA_PREFIX);
	return esc_str_from(key, ESC_MIN(key.len, start));
}

static struct esc_str aside_key(struct esc_arena *arena, struct esc_str key,
				const struct esc_id *random) {
	struct esc_str prefix = esc_layout_env_prefix(key);
	if (!esc_str_is_word(prefix, "/") || prefix.ptr[prefix.len - 1] != '/')
		prefix = ESC_STR("");
	return esc_arena_printf(arena, "%.*s" ESC_DAMAGED_PREFIX "%s", (int)prefix.len, prefix.ptr,
				ESC_ID_TEXT(random));
}

int esc_layout_set_aside(const struct esc_item *item, struct esc_arena *arena,
			 struct esc_write *ret, struct esc_err *err) {
	struct esc_id id;
	int rc = esc_random(id.bytes, sizeof(id.bytes), err);
	if (rc != 0)
		return rc;
	ESC_BUF(value);
	esc_buf_add(&value, item->key);
	esc_buf_putc(&value, '\n');
	esc_buf_add(&value, item->value);
	*ret = (struct esc_write){ .kind = ESC_PUT,
				   .key = aside_key(arena, item->key, &id),
				   .value = esc_buf_to_arena(&value, arena) };
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

struct esc_str esc_layout_orphans(struct esc_arena *arena, struct esc_str prefix) {
	return esc_arena_printf(arena, ESC_DAMAGED_PREFIX "%.*s", (int)prefix.len, prefix.ptr);
}

bool esc_layout_is_aside(struct esc_str key) {
	return esc_str_starts(key, ESC_DAMAGED_PREFIX) ||
	       esc_str_starts(esc_layout_env_part(key), ESC_DAMAGED_PREFIX);
}

bool esc_layout_is_log(struct esc_str key) {
	return esc_str_starts(key, ESC_AUDIT_PREFIX) || esc_str_starts(key, ESC_HEAD_PREFIX) ||
	       esc_str_starts(key, ESC_ANCHOR_PREFIX);
}

bool esc_layout_is_announced(struct esc_str key) {
	return (esc_str_starts(key, ESC_RECORD_PREFIX) || esc_str_starts(key, METADATA_PREFIX)) &&
	       esc_str_is_word(key, "-._/");
}

struct esc_str esc_layout_encode(struct esc_arena *arena, json_t *json) {
	char *text = json ? json_dumps(json, JSON_COMPACT) : NULL;
	struct esc_str value = esc_arena_copy(arena, esc_str_of(text ? text : ""));
	arena->exhausted |= !text;
	free(text);
	json_decref(json);
	return value;
}

json_t *esc_layout_author_stamp(json_t *object, struct esc_author_stamp stamp) {
	if (json_object_set_new(object, "time", json_integer(stamp.time)) == 0 &&
	    json_object_set_new(object, "uid", esc_owner_json(stamp.uid)) == 0)
		return object;
	json_decref(object);
	return NULL;
}

struct esc_author_stamp esc_layout_read_author_stamp(const json_t *object) {
	const json_t *user = json_object_get(object, "uid");
	struct esc_author_stamp stamp = { .time = esc_layout_integer(object, "time") };
	if (esc_owner_read(user, ESC_USER, &stamp.uid, &(struct esc_err){ 0 }) == -EIO)
		stamp.uid = esc_unmapped_id(esc_str_of(json_string_value(user)));
	return stamp;
}

json_t *esc_layout_append(json_t *array, json_t *item) {
	if (json_array_append_new(array, item) == 0)
		return array;
	json_decref(array);
	return NULL;
}

json_int_t esc_layout_integer(const json_t *object, const char *key) {
	return json_integer_value(json_object_get(object, key));
}

struct esc_str esc_layout_text(const json_t *object, const char *key, struct esc_arena *arena) {
	return esc_layout_copy(json_object_get(object, key), arena);
}

struct esc_str esc_layout_copy(const json_t *text, struct esc_arena *arena) {
	return esc_arena_copy(
		arena, (struct esc_str){ json_string_value(text), json_string_length(text) });
}

json_t *esc_layout_string(struct esc_str text) {
	return json_stringn(text.len ? text.ptr : "", text.len);
}

json_t *esc_layout_decode(struct esc_str value) {
	return json_loadb(value.ptr, value.len, 0, NULL);
}

bool esc_layout_keep_unknown(json_t *object, struct esc_str stored, const char *optional) {
	if (!object || !stored.len)
		return object;
	ESC_JSON(earlier) = esc_layout_decode(stored);
	const char *name;
	json_t *member;
	json_object_foreach (earlier, name, member) {
		if (!json_object_get(object, name) &&
		    !esc_str_is_among(esc_str_of(name), optional) &&
		    json_object_set(object, name, member) < 0)
			return false;
	}
	return earlier;
}

int esc_layout_damaged(struct esc_str key, struct esc_err *err) {
	return esc_fail(err, -EIO, "the store is damaged at %s; run `escfs check`", ESC_QUOTE(key));
}

/* The log is exempt: its signatures say more, and damage to it must not keep new events out. */
int esc_layout_check(const struct esc_item *item, struct esc_err *err) {
	return item->is_damaged && !esc_layout_is_log(item->key)
		       ? esc_layout_damaged(item->key, err)
		       : 0;
}

int esc_repo_get(struct esc_repo *repo, struct esc_str key, struct esc_arena *arena,
		 struct esc_item *ret, struct esc_err *err) {
	int rc = esc_store_get(repo->store, key, arena, ret, err);
	return rc != 0 ? rc : esc_layout_check(ret, err);
}

int esc_repo_scan(struct esc_repo *repo, struct esc_scan scan, struct esc_arena *arena,
		  struct esc_items *ret, struct esc_err *err) {
	int rc = esc_store_scan(repo->store, scan, arena, ret, err);
	for (size_t i = 0; rc == 0 && i < ret->count; i++)
		rc = esc_layout_check(&ret->items[i], err);
	return rc;
}

struct visit {
	esc_item_visitor *visit;
	void *context;
};

/* Returns 1 at the log. */
static int visit_before_log(void *context, const struct esc_item *item, struct esc_err *err) {
	const struct visit *visit = context;
	return esc_str_cmp(item->key, ESC_STR(ESC_AUDIT_PREFIX)) <= 0
		       ? visit->visit(visit->context, item, err)
		       : 1;
}

int esc_repo_each_but_entries(struct esc_repo *repo, esc_item_visitor *visit, void *context,
			      struct esc_err *err) {
	struct esc_scan before = { .prefix = ESC_STR(""), .limit = ITEMS_PER_PAGE };
	struct esc_scan after = { .prefix = ESC_STR(""),
				  .after = ESC_STR(ESC_AUDIT_PREFIX "\xff"),
				  .limit = ITEMS_PER_PAGE };
	int rc = esc_store_each(repo->store, before, visit_before_log,
				&(struct visit){ visit, context }, err);
	return rc < 0 ? rc : esc_store_each(repo->store, after, visit, context, err);
}

int esc_repo_each_environment(struct esc_repo *repo, esc_item_visitor *visit, void *context,
			      struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_scan scan = { .prefix = esc_layout_record(
					 &arena, &(struct esc_name){ .level = ESC_ENV }),
				 .limit = ITEMS_PER_PAGE };
	return arena.exhausted ? esc_fail_memory(err)
			       : esc_store_each(repo->store, scan, visit, context, err);
}
