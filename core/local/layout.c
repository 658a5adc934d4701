#include "core/local/layout.h"

#include <inttypes.h>

struct esc_id_text esc_id_format(const struct esc_id *id) {
	struct esc_id_text result;
	esc_hex(id->bytes, sizeof(id->bytes), result.text);
	return result;
}

bool esc_id_parse(const char *text, struct esc_id *ret) {
	if (!text || strlen(text) != 2 * sizeof(ret->bytes))
		return false;
	for (size_t i = 0; i < sizeof(ret->bytes); i++) {
		int high = esc_hex_value(text[2 * i]), low = esc_hex_value(text[2 * i + 1]);
		if (high < 0 || low < 0)
			return false;
		ret->bytes[i] = (unsigned char)(high << 4 | low);
	}
	return true;
}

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

struct esc_str esc_layout_gone(struct esc_arena *arena, const struct esc_name *name) {
	return esc_arena_printf(arena, "gone/%s", name->text);
}

struct esc_str esc_layout_env(struct esc_arena *arena, const struct esc_id *id) {
	return esc_arena_printf(arena, "env/%s/", ESC_ID_TEXT(id));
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
				ESC_ID_TEXT(importer));
}

struct esc_str esc_layout_encode(struct esc_arena *arena, json_t *json) {
	char *text = json ? json_dumps(json, JSON_COMPACT) : NULL;
	struct esc_str value = esc_arena_copy(arena, esc_str_of(text ? text : ""));
	arena->exhausted |= !text;
	free(text);
	json_decref(json);
	return value;
}

json_t *esc_layout_decode(struct esc_str value) {
	return json_loadb(value.ptr, value.len, 0, NULL);
}

int esc_layout_damaged(struct esc_str key, struct esc_err *err) {
	return esc_fail(err, -EIO, "the store is damaged at %s; restore it from a backup",
			ESC_QUOTE(key));
}

int esc_local_get(struct esc_local *local, struct esc_str key, struct esc_arena *arena,
		  struct esc_item *ret, struct esc_err *err) {
	if (arena->exhausted)
		return esc_fail_memory(err);
	return local->store->ops->get(local->store, key, arena, ret, err);
}

int esc_local_scan(struct esc_local *local, struct esc_scan scan, struct esc_arena *arena,
		   struct esc_items *ret, struct esc_err *err) {
	if (arena->exhausted)
		return esc_fail_memory(err);
	return local->store->ops->scan(local->store, &scan, arena, ret, err);
}
