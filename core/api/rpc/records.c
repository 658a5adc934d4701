/* The shapes of a record and of its parts. */
#include <stdlib.h>

#include "core/api/rpc/shapes.h"

static void check_revision(struct esc_codec *codec, const char *key, uint32_t revision,
			   const struct esc_record *record) {
	esc_codec_require(codec, revision >= 1 && revision <= record->latest, key,
			  "names a revision that does not exist");
}

/* Its name becomes that of a file. */
static void code_tag(struct esc_codec *outer, const char *key, struct esc_tag *tag) {
	ESC_CODEC_GROUP(codec, outer, key);
	struct esc_version version;
	esc_code_bytes(&codec, "name", &tag->name);
	esc_codec_require(&codec,
			  esc_version_parse(tag->name, &version, NULL) == 0 && !version.number &&
				  !esc_version_is_latest(&version),
			  "name", "is not a valid tag");
	ESC_CODE_NUMBER(&codec, "revision", tag->revision, UINT32_MAX);
	esc_code_author_stamp(&codec, "moved", &tag->moved);
}

static void code_retraction(struct esc_codec *outer, const char *key, struct esc_retraction *it) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_NUMBER(&codec, "first", it->first, UINT32_MAX);
	ESC_CODE_NUMBER(&codec, "last", it->last, UINT32_MAX);
	ESC_CODE_NUMBER(&codec, "replacement", it->replacement, UINT32_MAX);
	esc_code_bytes(&codec, "reason", &it->reason);
	esc_code_author_stamp(&codec, "made", &it->made);
}

void esc_code_outline(struct esc_codec *outer, const char *key, struct esc_record *record) {
	esc_code_flag(outer, "was_deleted", &record->was_deleted);
	ESC_CODEC_SET(outer, record->exists, esc_codec_has(outer, key, record->exists));
	if (!record->exists)
		return;
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_id(&codec, "id", &record->id);
	ESC_CODE_TIME(&codec, "created", record->created);
	ESC_CODE_TIME(&codec, "modified", record->modified);
	ESC_CODE_TIME(&codec, "flushed", record->flushed);
	ESC_CODE_NUMBER(&codec, "latest", record->latest, UINT32_MAX);
	esc_code_flag(&codec, "history_readable", &record->history_readable);
	esc_code_flag(&codec, "damaged_tag", &record->has_damaged_tag);
	ESC_CODE_LIST(&codec, "tags", record->tags, record->tag_count, code_tag);
	ESC_CODE_LIST(&codec, "retractions", record->retractions, record->retraction_count,
		      code_retraction);
	for (size_t i = 0; i < record->tag_count; i++)
		check_revision(&codec, "tags", record->tags[i].revision, record);
	for (size_t i = 0; i < record->retraction_count; i++) {
		check_revision(&codec, "retractions", record->retractions[i].first, record);
		check_revision(&codec, "retractions", record->retractions[i].last, record);
		check_revision(&codec, "retractions", record->retractions[i].replacement, record);
	}
}

static void code_entry(struct esc_codec *outer, const char *key, struct esc_acl_entry *entry) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODEC_SET(&codec, entry->is_group, esc_codec_has(&codec, "group", entry->is_group));
	if (entry->is_group)
		esc_code_group(&codec, "group", &entry->id);
	else
		esc_code_user(&codec, "user", &entry->id);
	ESC_CODE_NUMBER(&codec, "rights", entry->rights, ESC_MAY_SAVE);
}

static int by_account(const void *left, const void *right) {
	const struct esc_acl_entry *a = left, *b = right;
	return a->is_group != b->is_group ? a->is_group - b->is_group
					  : (a->id > b->id) - (a->id < b->id);
}

static void code_entries(struct esc_codec *outer, const char *key, struct esc_policy *policy) {
	ESC_CODEC_ROW(list, outer, key);
	uint32_t count = 0;
	while (esc_codec_has(&list, NULL, count < policy->count) &&
	       esc_codec_require(&list, count < ESC_ACL_ENTRIES_MAX, key, "has too many items"))
		code_entry(&list, key, &policy->entries[count++]);
	if (!esc_codec_reads(&list))
		return;
	/* The accounts may have other numbers here. */
	policy->count = count;
	qsort(policy->entries, count, sizeof(*policy->entries), by_account);
	for (size_t i = 1; list.message->is_strict && i < count; i++)
		esc_codec_require(&list, by_account(&policy->entries[i - 1], &policy->entries[i]),
				  key, "names an account twice");
}

/* A policy but for its owner and its group. */
static void code_permissions(struct esc_codec *outer, const char *key, struct esc_policy *policy) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_NUMBER(&codec, "mode", policy->mode, 0777);
	ESC_CODEC_SET(&codec, policy->has_acl, esc_codec_has(&codec, "acl", policy->has_acl));
	if (!policy->has_acl)
		return;
	ESC_CODEC_GROUP(acl, &codec, "acl");
	ESC_CODE_NUMBER(&acl, "group_rights", policy->group_rights, ESC_MAY_SAVE);
	code_entries(&acl, "entries", policy);
}

static void code_label(struct esc_codec *outer, const char *key, struct esc_label *label) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_bytes(&codec, "name", &label->name);
	esc_code_bytes(&codec, "value", &label->value);
	esc_code_author_stamp(&codec, "set", &label->set);
}

void esc_code_details(struct esc_codec *outer, const char *key, struct esc_record *record) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_NUMBER(&codec, "version", record->version, UINT64_MAX);
	esc_code_user(&codec, "user", &record->policy.uid);
	esc_code_group(&codec, "group", &record->policy.gid);
	code_permissions(&codec, "permissions", &record->policy);
	ESC_CODEC_SET(&codec, record->has_defaults,
		      esc_codec_has(&codec, "defaults", record->has_defaults));
	if (record->has_defaults)
		code_permissions(&codec, "defaults", &record->defaults);
	ESC_CODE_LIST(&codec, "labels", record->labels, record->label_count, code_label);
	esc_code_flag(&codec, "protected", &record->is_protected);
}

static void code_mode(struct esc_codec *codec, const char *key, mode_t *mode) {
	ESC_CODEC_SET(codec, *mode, esc_code_number(codec, key, *mode & 0777, 0777));
}

void esc_code_access_edit(struct esc_codec *outer, const char *key, struct esc_access_edit *edit) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_OPTIONAL(&codec, "user", edit->uid, esc_code_user);
	ESC_CODE_OPTIONAL(&codec, "group", edit->gid, esc_code_group);
	ESC_CODE_OPTIONAL(&codec, "mode", edit->mode, code_mode);
	ESC_CODE_OPTIONAL(&codec, "permissions", edit->acl, code_permissions);
	esc_code_flag(&codec, "remove_acl", &edit->remove_acl);
	ESC_CODE_OPTIONAL(&codec, "defaults", edit->defaults, code_permissions);
	esc_code_flag(&codec, "remove_defaults", &edit->remove_defaults);
}

static void code_saved(struct esc_codec *outer, const char *key, struct esc_saved *saved) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_NUMBER(&codec, "revision", saved->revision, UINT32_MAX);
	esc_code_author_stamp(&codec, "made", &saved->made);
	ESC_CODE_LIST(&codec, "imports", saved->imports.items, saved->imports.count,
		      esc_code_bytes);
}

void esc_code_history(struct esc_codec *codec, const char *key, const struct esc_record *record,
		      struct esc_history *history) {
	ESC_CODE_LIST(codec, key, history->items, history->count, code_saved);
	bool is_whole = history->count && history->count == record->latest;
	for (size_t i = 0; is_whole && i < history->count; i++)
		is_whole = history->items[i].revision == i + 1;
	esc_codec_require(codec, is_whole, key, "does not have each revision, in order");
}

void esc_code_base(struct esc_codec *outer, const char *key, struct esc_base *base) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_id(&codec, "id", &base->id);
	ESC_CODE_NUMBER(&codec, "revision", base->revision, UINT32_MAX);
}
