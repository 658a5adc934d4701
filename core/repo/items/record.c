/* Encodes the records of orgs, projects and environments, and reads them back with their tags. */
#include "core/repo/items/items.h"

#include "core/base/encoding.h"
#include "core/model/owner.h"

/* A policy's ACL is null or {"group": RIGHTS, "entries": [[IS_GROUP, ID, RIGHTS], ...]}. */
static json_t *encode_policy(const struct esc_policy *policy) {
	json_t *acl = json_null();
	if (policy->has_acl) {
		json_t *entries = json_array();
		for (size_t i = 0; i < policy->count; i++) {
			const struct esc_acl_entry *entry = &policy->entries[i];
			entries = esc_layout_append(entries, json_pack("[boi]", entry->is_group,
								       esc_owner_json(entry->id),
								       entry->rights));
		}
		acl = json_pack("{si so}", "group", policy->group_rights, "entries", entries);
	}
	return json_pack("{so so si so}", "uid", esc_owner_json(policy->uid), "gid",
			 esc_owner_json(policy->gid), "mode", policy->mode, "acl", acl);
}

/* -EINVAL, with no message, if the policy is damaged. An entry may deny access, so it is an error
 * if the user database cannot say whom the entry names. */
static int decode_policy(json_t *json, struct esc_policy *policy, struct esc_err *err) {
	int mode, group_rights;
	json_t *uid, *gid, *acl, *entries;
	if (json_unpack(json, "{so so si so}", "uid", &uid, "gid", &gid, "mode", &mode, "acl",
			&acl) < 0)
		return -EINVAL;
	*policy = (struct esc_policy){ .mode = mode & 0777, .has_acl = !json_is_null(acl) };
	int rc = esc_owner_read(uid, ESC_USER, &policy->uid, err);
	if (rc == 0)
		rc = esc_owner_read(gid, ESC_GROUP, &policy->gid, err);
	if (rc < 0 || !policy->has_acl)
		return rc;
	if (json_unpack(acl, "{si so}", "group", &group_rights, "entries", &entries) < 0 ||
	    !json_is_array(entries) || json_array_size(entries) > ESC_ACL_ENTRIES_MAX)
		return -EINVAL;
	policy->group_rights = (uint8_t)group_rights;
	for (; rc == 0 && policy->count < json_array_size(entries); policy->count++) {
		int is_group, rights;
		json_t *id;
		if (json_unpack(json_array_get(entries, policy->count), "[boi]", &is_group, &id,
				&rights) < 0)
			return -EINVAL;
		struct esc_acl_entry *entry = &policy->entries[policy->count];
		*entry = (struct esc_acl_entry){ .is_group = is_group, .rights = (uint8_t)rights };
		rc = esc_owner_read(id, is_group ? ESC_GROUP : ESC_USER, &entry->id, err);
	}
	return rc;
}

static json_t *encode_labels(const struct esc_record *record) {
	json_t *list = json_array();
	for (size_t i = 0; i < record->label_count; i++) {
		const struct esc_label *label = &record->labels[i];
		json_t *json = json_pack("{so so}", "name", esc_layout_string(label->name), "value",
					 esc_layout_string(label->value));
		list = esc_layout_append(list, esc_layout_author_stamp(json, label->set));
	}
	return list;
}

static void decode_labels(const json_t *list, struct esc_arena *arena, struct esc_record *record) {
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *json = json_array_get(list, i);
		struct esc_label label = {
			.name = esc_layout_text(json, "name", arena),
			.value = esc_layout_text(json, "value", arena),
			.set = esc_layout_read_author_stamp(json),
		};
		ESC_APPEND(arena, record->labels, record->label_count, label);
	}
}

static json_t *encode_retractions(const struct esc_record *record) {
	json_t *list = json_array();
	for (size_t i = 0; i < record->retraction_count; i++) {
		const struct esc_retraction *it = &record->retractions[i];
		json_t *json =
			json_pack("{sI sI sI so}", "first", (json_int_t)it->first, "last",
				  (json_int_t)it->last, "replacement", (json_int_t)it->replacement,
				  "reason", esc_layout_string(it->reason));
		list = esc_layout_append(list, esc_layout_author_stamp(json, it->made));
	}
	return list;
}

static void decode_retractions(const json_t *list, struct esc_arena *arena,
			       struct esc_record *record) {
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *json = json_array_get(list, i);
		struct esc_retraction retraction = {
			.first = (uint32_t)esc_layout_integer(json, "first"),
			.last = (uint32_t)esc_layout_integer(json, "last"),
			.replacement = (uint32_t)esc_layout_integer(json, "replacement"),
			.reason = esc_layout_text(json, "reason", arena),
			.made = esc_layout_read_author_stamp(json),
		};
		ESC_APPEND(arena, record->retractions, record->retraction_count, retraction);
	}
}

struct esc_str esc_record_encode(struct esc_arena *arena, const struct esc_record *record) {
	json_t *json = json_pack(
		"{ss so so sI sI sI so so sI sb so so*}", "id", ESC_ID_TEXT(&record->id), "policy",
		encode_policy(&record->policy), "defaults",
		record->has_defaults ? encode_policy(&record->defaults) : json_null(), "created",
		(json_int_t)record->created, "modified", (json_int_t)record->modified, "latest",
		(json_int_t)record->latest, "labels", encode_labels(record), "retractions",
		encode_retractions(record), "flushed", (json_int_t)record->flushed, "protected",
		record->is_protected, "key",
		esc_layout_string(esc_base64_encode(arena, record->key)), "history_readable",
		record->history_readable ? json_true() : NULL);
	arena->exhausted |= !esc_layout_keep_unknown(json, record->stored, "history_readable");
	return esc_layout_encode(arena, json);
}

static bool has_only(json_t *object, const char *names) {
	const char *name;
	json_t *member;
	json_object_foreach (object, name, member) {
		if (!esc_str_is_among(esc_str_of(name), names))
			return false;
	}
	return true;
}

static bool all_have_only(const json_t *list, const char *names) {
	for (size_t i = 0; i < json_array_size(list); i++)
		if (!has_only(json_array_get(list, i), names))
			return false;
	return true;
}

static bool is_known_policy(json_t *policy) {
	return has_only(policy, "uid gid mode acl") &&
	       has_only(json_object_get(policy, "acl"), "group entries");
}

static bool has_known_parts(const json_t *record) {
	return is_known_policy(json_object_get(record, "policy")) &&
	       is_known_policy(json_object_get(record, "defaults")) &&
	       all_have_only(json_object_get(record, "labels"), "name value time uid") &&
	       all_have_only(json_object_get(record, "retractions"),
			     "first last replacement reason time uid");
}

int esc_record_check_writable(const struct esc_repo *repo, const struct esc_record *record,
			      struct esc_err *err) {
	ESC_JSON(stored) = record->stored.len ? esc_layout_decode(record->stored) : NULL;
	if (!has_known_parts(stored))
		return esc_fail(err, -ENOTSUP,
				"%s has settings from a newer escfs, which this one would lose; "
				"upgrade to change it",
				record->name.text);
	if (record->history_readable && repo->stage == ESC_STAGE_UNSIGNED)
		return esc_fail(
			err, -ENOTSUP,
			"an older escfs would drop history-readable from %s: " ESC_UPGRADE_DUE,
			record->name.text);
	return 0;
}

static int decode(struct esc_str value, struct esc_arena *arena, struct esc_record *record,
		  struct esc_err *err) {
	ESC_JSON(json) = esc_layout_decode(value);
	const char *id, *key;
	json_t *policy, *defaults, *labels, *retractions;
	if (json_unpack(json, "{ss so so so so ss}", "id", &id, "policy", &policy, "defaults",
			&defaults, "labels", &labels, "retractions", &retractions, "key", &key) < 0)
		return -EINVAL;
	record->created = esc_layout_integer(json, "created");
	record->modified = esc_layout_integer(json, "modified");
	record->latest = (uint32_t)esc_layout_integer(json, "latest");
	record->flushed = esc_layout_integer(json, "flushed");
	record->is_protected = json_is_true(json_object_get(json, "protected"));
	record->history_readable = json_is_true(json_object_get(json, "history_readable"));
	record->has_defaults = !json_is_null(defaults);
	if (!has_known_parts(json) ||
	    !has_only(json, "id policy defaults created modified latest labels retractions flushed "
			    "protected key history_readable"))
		record->stored = esc_arena_copy(arena, value);
	decode_labels(labels, arena, record);
	decode_retractions(retractions, arena, record);
	if (!esc_id_parse(id, &record->id) ||
	    !esc_base64_decode(arena, esc_str_of(key), &record->key) || arena->exhausted)
		return -EINVAL;
	int rc = decode_policy(policy, &record->policy, err);
	return rc == 0 && record->has_defaults ? decode_policy(defaults, &record->defaults, err)
					       : rc;
}

int esc_record_decode(struct esc_str value, struct esc_arena *arena, struct esc_record *record,
		      struct esc_err *err) {
	int rc = decode(value, arena, record, err);
	if (arena->exhausted)
		return esc_fail_memory(err);
	return rc == -EINVAL ? -EBADMSG : rc;
}

bool esc_record_guess_id(struct esc_str value, struct esc_id *ret) {
	struct esc_id_text id = { 0 };
	struct esc_str rest = esc_str_from(value, esc_str_find(value, ESC_STR("\"id\":"))), text;
	/* Past the name's two quotation marks, and the one that opens the value. */
	for (int i = 0; i < 3; i++)
		esc_str_cut(rest, '"', &text, &rest);
	if (!esc_str_cut(rest, '"', &text, &rest) || text.len != sizeof(id.text) - 1)
		return false;
	memcpy(id.text, text.ptr, text.len);
	return esc_id_parse(id.text, ret);
}

/* A damaged tag is left out and flagged, so that the rest of the environment can be used. */
static int read_tags(struct esc_repo *repo, struct esc_record *record, struct esc_arena *arena,
		     struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_str prefix = esc_layout_tag(&scratch, &record->id, ESC_STR(""));
	struct esc_items found;
	int rc = esc_store_scan(repo->store, (struct esc_scan){ .prefix = prefix }, &scratch,
				&found, err);
	if (rc < 0)
		return rc;
	for (size_t i = 0; i < found.count; i++) {
		ESC_JSON(json) = esc_layout_decode(found.items[i].value);
		struct esc_tag tag = {
			.name = esc_arena_copy(arena, esc_str_from(found.items[i].key, prefix.len)),
			.revision = (uint32_t)esc_layout_integer(json, "revision"),
			.moved = esc_layout_read_author_stamp(json),
		};
		if (found.items[i].is_damaged || !tag.revision)
			record->has_damaged_tag = true;
		else
			ESC_APPEND(arena, record->tags, record->tag_count, tag);
	}
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_repo_record(struct esc_repository *repository, const struct esc_name *name,
		    struct esc_arena *arena, struct esc_record *ret, struct esc_err *err) {
	struct esc_repo *repo = esc_repo_of(repository);
	ESC_ARENA(scratch);
	struct esc_item item;
	int rc = esc_repo_get(repo, esc_layout_record(&scratch, name), &scratch, &item, err);
	if (rc < 0)
		return rc;
	*ret = (struct esc_record){ .name = *name,
				    .exists = item.version != 0,
				    .version = item.version };
	if (!ret->exists) {
		rc = esc_repo_get(repo, esc_layout_gone(&scratch, name), &scratch, &item, err);
		ret->was_deleted = item.version != 0;
		return rc;
	}
	rc = esc_record_decode(item.value, arena, ret, err);
	if (rc < 0)
		return rc == -EBADMSG ? esc_layout_damaged(item.key, err) : rc;
	return name->level == ESC_ENV ? read_tags(repo, ret, arena, err) : 0;
}

int esc_repo_children(struct esc_repository *repository, const struct esc_name *name,
		      struct esc_arena *arena, struct esc_names *ret, struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_scan scan = { .prefix = esc_layout_children(&scratch, name), .keys_only = true };
	struct esc_items found;
	int rc = esc_repo_scan(esc_repo_of(repository), scan, &scratch, &found, err);
	if (rc < 0)
		return rc;
	*ret = (struct esc_names){ .items = ESC_NEW(arena, struct esc_str, found.count) };
	for (size_t i = 0; ret->items && i < found.count; i++) {
		struct esc_str part = esc_str_from(found.items[i].key, scan.prefix.len);
		struct esc_name child = *name;
		if (esc_name_append(&child, part, NULL) == 0) /* a damaged key may be no name */
			ret->items[ret->count++] = esc_arena_copy(arena, part);
	}
	return arena->exhausted ? esc_fail_memory(err) : 0;
}
