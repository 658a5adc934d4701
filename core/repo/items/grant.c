/* Encodes grants and reads them back. */
#include "core/repo/items/items.h"

#include "core/model/owner.h"

struct esc_str esc_grant_encode(struct esc_arena *arena, const struct esc_grant *grant) {
	json_t *groups = json_array();
	for (size_t i = 0; i < grant->group_count; i++)
		groups = esc_layout_append(groups, esc_owner_json(grant->groups[i]));
	json_t *json = json_pack("{ss ss so sI}", "importer", ESC_ID_TEXT(&grant->importer), "name",
				 grant->importer_name.text, "groups", groups, "listed",
				 (json_int_t)grant->listed);
	return esc_layout_encode(arena, esc_layout_author_stamp(json, grant->made));
}

/* -EINVAL, with no message, if it is damaged. */
static int decode(struct esc_str value, struct esc_arena *arena, struct esc_grant *grant,
		  struct esc_err *err) {
	ESC_JSON(json) = esc_layout_decode(value);
	const char *importer, *name;
	json_t *groups, *maker;
	if (json_unpack(json, "{ss ss so so}", "importer", &importer, "name", &name, "groups",
			&groups, "uid", &maker) < 0 ||
	    !esc_id_parse(importer, &grant->importer) ||
	    esc_name_extend(&grant->importer_name, esc_str_of(name), NULL) < 0)
		return -EINVAL;
	grant->made.time = esc_layout_integer(json, "time");
	grant->listed = (size_t)esc_layout_integer(json, "listed");
	int rc = esc_owner_read(maker, ESC_USER, &grant->made.uid, err);
	for (size_t i = 0; rc == 0 && i < json_array_size(groups); i++) {
		gid_t gid = 0;
		rc = esc_owner_read(json_array_get(groups, i), ESC_GROUP, &gid, err);
		ESC_APPEND(arena, grant->groups, grant->group_count, gid);
	}
	return rc;
}

bool esc_grant_is_malformed(struct esc_str value) {
	ESC_ARENA(arena);
	return decode(value, &arena, &(struct esc_grant){ 0 }, &(struct esc_err){ 0 }) == -EINVAL;
}

int esc_repo_grants(struct esc_repository *repository, const struct esc_id *imported,
		    const struct esc_id *importer, struct esc_arena *arena, struct esc_grants *ret,
		    struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_repo *repo = esc_repo_of(repository);
	struct esc_str key = esc_layout_grant(&scratch, imported, importer);
	struct esc_item one = { 0 };
	struct esc_items found = { .items = &one };
	*ret = (struct esc_grants){ 0 };
	int rc = importer ? esc_repo_get(repo, key, &scratch, &one, err)
			  : esc_store_scan(repo->store, (struct esc_scan){ .prefix = key },
					   &scratch, &found, err);
	found.count += one.version != 0;
	const struct esc_item *damaged = NULL;
	for (size_t i = 0; rc == 0 && i < found.count; i++) {
		const struct esc_item *item = &found.items[i];
		struct esc_grant grant = { .imported = *imported };
		rc = item->is_damaged ? -EINVAL : decode(item->value, arena, &grant, err);
		if (rc == 0)
			ESC_APPEND(arena, ret->items, ret->count, grant);
		if (rc == -EINVAL) { /* a listing can still use the others */
			damaged = item;
			rc = 0;
		}
	}
	if (rc == 0 && arena->exhausted)
		return esc_fail_memory(err);
	return rc == 0 && damaged ? esc_layout_damaged(damaged->key, err) : rc;
}
