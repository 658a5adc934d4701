#include "core/local/record.h"

#include "core/base/base64.h"

/* An ACL is {"group": RIGHTS, "entries": [[IS_GROUP, ID, RIGHTS], ...]}. */
static json_t *encode_acl(const struct esc_policy *policy) {
	if (!policy->has_acl)
		return json_null();
	ESC_JSON(entries) = json_array();
	for (size_t i = 0; i < policy->count; i++) {
		const struct esc_acl_entry *entry = &policy->entries[i];
		if (json_array_append_new(entries,
					  json_pack("[bIi]", entry->is_group, (json_int_t)entry->id,
						    entry->rights)) < 0)
			return NULL;
	}
	return json_pack("{si sO}", "group", policy->group_rights, "entries", entries);
}

static bool decode_acl(json_t *acl, struct esc_policy *policy) {
	if (json_is_null(acl))
		return true;
	int group_rights;
	json_t *entries;
	if (json_unpack(acl, "{si so}", "group", &group_rights, "entries", &entries) < 0 ||
	    !json_is_array(entries) || json_array_size(entries) > ESC_ACL_ENTRIES_MAX)
		return false;
	policy->has_acl = true;
	policy->group_rights = (uint8_t)group_rights;
	for (; policy->count < json_array_size(entries); policy->count++) {
		int is_group, rights;
		json_int_t id;
		if (json_unpack(json_array_get(entries, policy->count), "[bIi]", &is_group, &id,
				&rights) < 0)
			return false;
		policy->entries[policy->count] =
			(struct esc_acl_entry){ (uint32_t)id, is_group, (uint8_t)rights };
	}
	return true;
}

struct esc_str esc_record_encode(struct esc_arena *arena, const struct esc_record *record) {
	const struct esc_policy *policy = &record->policy;
	struct esc_str key = esc_base64_encode(arena, record->key);
	return esc_layout_encode(
		arena, json_pack("{ss sI sI si so sI sI sI ss%}", "id", ESC_ID_TEXT(&record->id),
				 "uid", (json_int_t)policy->uid, "gid", (json_int_t)policy->gid,
				 "mode", policy->mode, "acl", encode_acl(policy), "created",
				 (json_int_t)record->created, "modified",
				 (json_int_t)record->modified, "latest", (json_int_t)record->latest,
				 "key", key.len ? key.ptr : "", key.len));
}

static bool decode(struct esc_str value, struct esc_arena *arena, struct esc_record *record) {
	ESC_JSON(json) = esc_layout_decode(value);
	const char *id, *key;
	json_int_t uid, gid, created, modified, latest;
	int mode;
	json_t *acl;
	if (json_unpack(json, "{ss sI sI si so sI sI sI ss}", "id", &id, "uid", &uid, "gid", &gid,
			"mode", &mode, "acl", &acl, "created", &created, "modified", &modified,
			"latest", &latest, "key", &key) < 0)
		return false;
	record->policy =
		(struct esc_policy){ .uid = (uid_t)uid, .gid = (gid_t)gid, .mode = mode & 0777 };
	record->created = created;
	record->modified = modified;
	record->latest = (uint32_t)latest;
	return esc_id_parse(id, &record->id) && decode_acl(acl, &record->policy) &&
	       esc_base64_decode(arena, esc_str_of(key), &record->key);
}

static int read_tags(struct esc_local *local, struct esc_record *record, struct esc_arena *arena,
		     struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_str prefix = esc_layout_tag(&scratch, &record->id, ESC_STR(""));
	struct esc_items found;
	int rc =
		esc_local_scan(local, (struct esc_scan){ .prefix = prefix }, &scratch, &found, err);
	if (rc < 0)
		return rc;
	record->tags = ESC_NEW(arena, struct esc_tag, found.count);
	for (size_t i = 0; record->tags && i < found.count; i++) {
		ESC_JSON(json) = esc_layout_decode(found.items[i].value);
		json_int_t revision;
		if (json_unpack(json, "{sI}", "revision", &revision) < 0)
			return esc_layout_damaged(found.items[i].key, err);
		record->tags[record->tag_count++] = (struct esc_tag){
			esc_arena_copy(arena, esc_str_from(found.items[i].key, prefix.len)),
			(uint32_t)revision,
		};
	}
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_local_record(struct esc_origin *source, const struct esc_name *name,
		     struct esc_arena *arena, struct esc_record *ret, struct esc_err *err) {
	struct esc_local *local = esc_local_of(source);
	ESC_ARENA(scratch);
	struct esc_item item;
	int rc = esc_local_get(local, esc_layout_record(&scratch, name), &scratch, &item, err);
	if (rc < 0)
		return rc;
	*ret = (struct esc_record){ .name = *name,
				    .exists = item.version != 0,
				    .version = item.version };
	if (!ret->exists) {
		rc = esc_local_get(local, esc_layout_gone(&scratch, name), &scratch, &item, err);
		ret->was_deleted = item.version != 0;
		return rc;
	}
	if (!decode(item.value, arena, ret))
		return esc_layout_damaged(item.key, err);
	return name->level == ESC_ENV ? read_tags(local, ret, arena, err) : 0;
}

int esc_local_children(struct esc_origin *source, const struct esc_name *name,
		       struct esc_arena *arena, struct esc_names *ret, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_scan scan = { .prefix = esc_layout_children(&scratch, name), .keys_only = true };
	struct esc_items found;
	int rc = esc_local_scan(esc_local_of(source), scan, &scratch, &found, err);
	if (rc < 0)
		return rc;
	*ret = (struct esc_names){ ESC_NEW(arena, struct esc_str, found.count), found.count };
	for (size_t i = 0; ret->items && i < found.count; i++)
		ret->items[i] =
			esc_arena_copy(arena, esc_str_from(found.items[i].key, scan.prefix.len));
	return arena->exhausted ? esc_fail_memory(err) : 0;
}
