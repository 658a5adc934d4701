/* The shapes of a record and of its parts. */
#include <stdlib.h>

#include "core/api/rpc/shapes.h"

static void check_revision(struct esc_coder *coder, const char *key, uint32_t revision,
			   const struct esc_record *record) {
	esc_coder_require(coder, revision >= 1 && revision <= record->latest, key,
			  "names a revision that does not exist");
}

/* Its name becomes that of a file. */
static void carry_tag(struct esc_coder *outer, const char *key, struct esc_tag *tag) {
	ESC_CODER_GROUP(coder, outer, key);
	struct esc_version version;
	esc_carry_bytes(&coder, "name", &tag->name);
	esc_coder_require(&coder,
			  esc_version_parse(tag->name, &version, NULL) == 0 && !version.number &&
				  !esc_version_is_latest(&version),
			  "name", "is not a valid tag");
	ESC_CARRY_NUMBER(&coder, "revision", tag->revision, UINT32_MAX);
	esc_carry_mark(&coder, "moved", &tag->moved);
}

static void carry_retraction(struct esc_coder *outer, const char *key, struct esc_retraction *it) {
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CARRY_NUMBER(&coder, "first", it->first, UINT32_MAX);
	ESC_CARRY_NUMBER(&coder, "last", it->last, UINT32_MAX);
	ESC_CARRY_NUMBER(&coder, "replacement", it->replacement, UINT32_MAX);
	esc_carry_bytes(&coder, "reason", &it->reason);
	esc_carry_mark(&coder, "made", &it->made);
}

void esc_carry_outline(struct esc_coder *outer, const char *key, struct esc_record *record) {
	esc_carry_flag(outer, "was_deleted", &record->was_deleted);
	ESC_CODER_SET(outer, record->exists, esc_coder_has(outer, key, record->exists));
	if (!record->exists)
		return;
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_id(&coder, "id", &record->id);
	ESC_CARRY_TIME(&coder, "created", record->created);
	ESC_CARRY_TIME(&coder, "modified", record->modified);
	ESC_CARRY_TIME(&coder, "flushed", record->flushed);
	ESC_CARRY_NUMBER(&coder, "latest", record->latest, UINT32_MAX);
	esc_carry_flag(&coder, "history_readable", &record->history_readable);
	esc_carry_flag(&coder, "damaged_tag", &record->has_damaged_tag);
	ESC_CARRY_LIST(&coder, "tags", record->tags, record->tag_count, carry_tag);
	ESC_CARRY_LIST(&coder, "retractions", record->retractions, record->retraction_count,
		       carry_retraction);
	for (size_t i = 0; i < record->tag_count; i++)
		check_revision(&coder, "tags", record->tags[i].revision, record);
	for (size_t i = 0; i < record->retraction_count; i++) {
		check_revision(&coder, "retractions", record->retractions[i].first, record);
		check_revision(&coder, "retractions", record->retractions[i].last, record);
		check_revision(&coder, "retractions", record->retractions[i].replacement, record);
	}
}

static void carry_entry(struct esc_coder *outer, const char *key, struct esc_acl_entry *entry) {
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CODER_SET(&coder, entry->is_group, esc_coder_has(&coder, "group", entry->is_group));
	if (entry->is_group)
		esc_carry_group(&coder, "group", &entry->id);
	else
		esc_carry_user(&coder, "user", &entry->id);
	ESC_CARRY_NUMBER(&coder, "rights", entry->rights, ESC_MAY_SAVE);
}

static int by_account(const void *left, const void *right) {
	const struct esc_acl_entry *a = left, *b = right;
	return a->is_group != b->is_group ? a->is_group - b->is_group
					  : (a->id > b->id) - (a->id < b->id);
}

static void carry_entries(struct esc_coder *outer, const char *key, struct esc_policy *policy) {
	ESC_CODER_ROW(list, outer, key);
	uint32_t count = 0;
	while (esc_coder_has(&list, NULL, count < policy->count) &&
	       esc_coder_require(&list, count < ESC_ACL_ENTRIES_MAX, key, "has too many items"))
		carry_entry(&list, key, &policy->entries[count++]);
	if (!esc_coder_reads(&list))
		return;
	/* The accounts may have other numbers here. */
	policy->count = count;
	qsort(policy->entries, count, sizeof(*policy->entries), by_account);
	for (size_t i = 1; list.message->is_strict && i < count; i++)
		esc_coder_require(&list, by_account(&policy->entries[i - 1], &policy->entries[i]),
				  key, "names an account twice");
}

/* A policy but for its owner and its group. */
static void carry_permissions(struct esc_coder *outer, const char *key, struct esc_policy *policy) {
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CARRY_NUMBER(&coder, "mode", policy->mode, 0777);
	ESC_CODER_SET(&coder, policy->has_acl, esc_coder_has(&coder, "acl", policy->has_acl));
	if (!policy->has_acl)
		return;
	ESC_CODER_GROUP(acl, &coder, "acl");
	ESC_CARRY_NUMBER(&acl, "group_rights", policy->group_rights, ESC_MAY_SAVE);
	carry_entries(&acl, "entries", policy);
}

static void carry_label(struct esc_coder *outer, const char *key, struct esc_label *label) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_bytes(&coder, "name", &label->name);
	esc_carry_bytes(&coder, "value", &label->value);
	esc_carry_mark(&coder, "set", &label->set);
}

void esc_carry_details(struct esc_coder *outer, const char *key, struct esc_record *record) {
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CARRY_NUMBER(&coder, "version", record->version, UINT64_MAX);
	esc_carry_user(&coder, "user", &record->policy.uid);
	esc_carry_group(&coder, "group", &record->policy.gid);
	carry_permissions(&coder, "permissions", &record->policy);
	ESC_CODER_SET(&coder, record->has_defaults,
		      esc_coder_has(&coder, "defaults", record->has_defaults));
	if (record->has_defaults)
		carry_permissions(&coder, "defaults", &record->defaults);
	ESC_CARRY_LIST(&coder, "labels", record->labels, record->label_count, carry_label);
	esc_carry_flag(&coder, "protected", &record->is_protected);
}

static void carry_mode(struct esc_coder *coder, const char *key, mode_t *mode) {
	ESC_CODER_SET(coder, *mode, esc_carry_number(coder, key, *mode & 0777, 0777));
}

void esc_carry_access_edit(struct esc_coder *outer, const char *key, struct esc_access_edit *edit) {
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CARRY_OPTIONAL(&coder, "user", edit->uid, esc_carry_user);
	ESC_CARRY_OPTIONAL(&coder, "group", edit->gid, esc_carry_group);
	ESC_CARRY_OPTIONAL(&coder, "mode", edit->mode, carry_mode);
	ESC_CARRY_OPTIONAL(&coder, "permissions", edit->acl, carry_permissions);
	esc_carry_flag(&coder, "remove_acl", &edit->remove_acl);
	ESC_CARRY_OPTIONAL(&coder, "defaults", edit->defaults, carry_permissions);
	esc_carry_flag(&coder, "remove_defaults", &edit->remove_defaults);
}

static void carry_saved(struct esc_coder *outer, const char *key, struct esc_saved *saved) {
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CARRY_NUMBER(&coder, "revision", saved->revision, UINT32_MAX);
	esc_carry_mark(&coder, "made", &saved->made);
	ESC_CARRY_LIST(&coder, "imports", saved->imports.items, saved->imports.count,
		       esc_carry_bytes);
}

void esc_carry_history(struct esc_coder *coder, const char *key, const struct esc_record *record,
		       struct esc_history *history) {
	ESC_CARRY_LIST(coder, key, history->items, history->count, carry_saved);
	bool is_whole = history->count && history->count == record->latest;
	for (size_t i = 0; is_whole && i < history->count; i++)
		is_whole = history->items[i].revision == i + 1;
	esc_coder_require(coder, is_whole, key, "does not have each revision, in order");
}

void esc_carry_base(struct esc_coder *outer, const char *key, struct esc_base *base) {
	ESC_CODER_GROUP(coder, outer, key);
	esc_carry_id(&coder, "id", &base->id);
	ESC_CARRY_NUMBER(&coder, "revision", base->revision, UINT32_MAX);
}
