#include "core/local/grant.h"

struct esc_str esc_grant_encode(struct esc_arena *arena, const struct esc_grant *grant) {
	json_t *groups = json_array();
	for (size_t i = 0; i < grant->group_count; i++)
		groups = esc_layout_append(groups, json_integer(grant->groups[i]));
	json_t *json = json_pack("{ss ss so sI}", "importer", ESC_ID_TEXT(&grant->importer), "name",
				 grant->importer_name.text, "groups", groups, "listed",
				 (json_int_t)grant->listed);
	return esc_layout_encode(arena, esc_layout_mark(json, grant->made));
}

static bool decode(struct esc_str value, struct esc_arena *arena, struct esc_grant *grant) {
	ESC_JSON(json) = esc_layout_decode(value);
	const char *importer, *name;
	json_t *groups;
	if (json_unpack(json, "{ss ss so}", "importer", &importer, "name", &name, "groups",
			&groups) < 0)
		return false;
	grant->made = esc_layout_read_mark(json);
	grant->listed = (size_t)esc_layout_integer(json, "listed");
	for (size_t i = 0; i < json_array_size(groups); i++)
		ESC_APPEND(arena, grant->groups, grant->group_count,
			   (gid_t)json_integer_value(json_array_get(groups, i)));
	return esc_id_parse(importer, &grant->importer) &&
	       esc_name_extend(&grant->importer_name, esc_str_of(name), NULL) == 0;
}

int esc_local_grants(struct esc_source *source, const struct esc_id *imported,
		     const struct esc_id *importer, struct esc_arena *arena, struct esc_grants *ret,
		     struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_local *local = esc_local_of(source);
	struct esc_str key = esc_layout_grant(&scratch, imported, importer);
	struct esc_item one = { 0 };
	struct esc_items found = { &one };
	int rc = importer ? esc_local_get(local, key, &scratch, &one, err)
			  : esc_local_scan(local, (struct esc_scan){ key }, &scratch, &found, err);
	found.count += one.version != 0;
	*ret = (struct esc_grants){ 0 };
	for (size_t i = 0; rc == 0 && i < found.count; i++) {
		struct esc_grant grant = { *imported };
		if (!decode(found.items[i].value, arena, &grant))
			return esc_layout_damaged(found.items[i].key, err);
		ESC_APPEND(arena, ret->items, ret->count, grant);
	}
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}
