#include "core/service/txn/shapes.h"

#include <stdlib.h>

#include "core/base/utf8.h"
#include "core/model/user.h"

#define NO_ACCOUNT "does not name an account"

enum {
	PRINCIPAL_NAMES_MAX = 2 * (ESC_ACL_ENTRIES_MAX + 2), /* all that a record can name */
	REQUEST_ACCOUNTS_MAX = 2048, /* each costs a question to the user database */
};

struct esc_principal_name {
	enum esc_account_kind kind;
	uint32_t id;
	struct esc_str name;
};

void esc_code_name(struct esc_codec *codec, const char *key, struct esc_name *name) {
	struct esc_str text = esc_code_word(codec, key, esc_str_of(name->text));
	if (!esc_codec_reads(codec))
		return;
	*name = (struct esc_name){ 0 };
	esc_codec_require(codec, !text.len || esc_name_extend(name, text, NULL) == 0, key,
			  "is not a valid name");
}

void esc_code_env(struct esc_codec *codec, const char *key, struct esc_name *name) {
	esc_code_name(codec, key, name);
	esc_codec_require(codec, name->level == ESC_ENV, key, "does not name an environment");
}

/* No version is not the same as the tag `latest`: the audit log tells them apart. */
void esc_code_version(struct esc_codec *codec, const char *key, struct esc_version *version) {
	ESC_BUF(spelled);
	if (version->number || version->tag[0])
		esc_version_write(&spelled, version);
	struct esc_str text = esc_code_word(codec, key, esc_buf_str(&spelled));
	if (esc_codec_reads(codec))
		esc_codec_require(codec, esc_version_parse(text, version, NULL) == 0, key,
				  "is not a valid version");
	else
		codec->message->out->failed |= spelled.failed;
}

void esc_code_id(struct esc_codec *codec, const char *key, struct esc_id *id) {
	struct esc_str bytes =
		esc_code_word(codec, key, (struct esc_str){ (char *)id->bytes, sizeof(id->bytes) });
	if (esc_codec_require(codec, bytes.len == sizeof(id->bytes), key, "is not an id") &&
	    esc_codec_reads(codec))
		memcpy(id->bytes, bytes.ptr, bytes.len);
}

/* By its name or, if it has none yet, by its id. */
static const struct esc_principal_name *recall(const struct esc_message *message,
					       struct esc_principal_name wanted) {
	for (size_t i = 0; i < message->principal_count; i++) {
		const struct esc_principal_name *known = &message->principals[i];
		if (known->kind == wanted.kind &&
		    (wanted.name.len ? esc_str_eq(known->name, wanted.name)
				     : known->id == wanted.id))
			return known;
	}
	return NULL;
}

static void remember(struct esc_message *message, struct esc_principal_name spelling) {
	if (message->principal_count == PRINCIPAL_NAMES_MAX)
		return;
	spelling.name = esc_arena_copy(message->arena, spelling.name);
	if (spelling.name.len)
		ESC_APPEND(message->arena, message->principals, message->principal_count, spelling);
}

/* A message remembers its accounts, since each lookup asks the user database. */
static void write_account(struct esc_codec *codec, const char *key,
			  struct esc_principal_name account) {
	const struct esc_principal_name *known = recall(codec->message, account);
	if (known) {
		esc_code_word(codec, key, known->name);
		return;
	}
	struct esc_user_name name = esc_account_export(account.kind, account.id);
	account.name = esc_code_word(codec, key, esc_str_of(name.text));
	remember(codec->message, account);
}

/* A name that this host lacks is remembered for ever, and those in the store need room too. */
static bool may_import(struct esc_principal_name account) {
	uint32_t id;
	return !esc_unmapped_id_is_over_quota(account.name) ||
	       esc_account_find(account.kind, account.name, &id, &(struct esc_err){ 0 }) == 0;
}

static uint32_t read_account(struct esc_codec *codec, const char *key, enum esc_account_kind kind) {
	struct esc_principal_name account = { .kind = kind,
					      .name = esc_code_word(codec, key, ESC_STR("")) };
	if (!esc_codec_require(codec,
			       account.name.len &&
				       account.name.len < sizeof(struct esc_user_name) &&
				       esc_utf8_plain_length(account.name) != SIZE_MAX,
			       key, NO_ACCOUNT))
		return UINT32_MAX;
	/* The largest number means no one, as in the record of a gap. */
	uint32_t number;
	if (esc_str_to_u32(account.name, &number) && number == UINT32_MAX) {
		esc_codec_require(codec, !codec->message->is_strict, key, NO_ACCOUNT);
		return number;
	}
	bool is_request = codec->message->is_strict;
	if (is_request &&
	    !esc_codec_require(codec, ++codec->message->account_count <= REQUEST_ACCOUNTS_MAX, key,
			       "has one account too many"))
		return UINT32_MAX;
	const struct esc_principal_name *known = recall(codec->message, account);
	if (known)
		return known->id;
	if (is_request &&
	    !esc_codec_require(
		    codec, may_import(account), key,
		    "names an account that the server lacks, and has no room to remember"))
		return UINT32_MAX;
	account.id = esc_account_import(kind, account.name);
	remember(codec->message, account);
	return account.id;
}

static void code_account(struct esc_codec *codec, const char *key, enum esc_account_kind kind,
			 uint32_t *id) {
	if (esc_codec_reads(codec))
		*id = read_account(codec, key, kind);
	else
		write_account(codec, key, (struct esc_principal_name){ .kind = kind, .id = *id });
}

void esc_code_user(struct esc_codec *codec, const char *key, uid_t *uid) {
	code_account(codec, key, ESC_USER, uid);
}

void esc_code_group(struct esc_codec *codec, const char *key, gid_t *gid) {
	code_account(codec, key, ESC_GROUP, gid);
}

void esc_code_author_stamp(struct esc_codec *outer, const char *key,
			   struct esc_author_stamp *stamp) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_TIME(&codec, "time", stamp->time);
	esc_code_user(&codec, "user", &stamp->uid);
}

void esc_code_target(struct esc_codec *codec, struct esc_name *name) {
	esc_code_name(codec, "name", name);
}

void esc_code_ref(struct esc_codec *codec, struct esc_ref *ref) {
	esc_code_target(codec, &ref->name);
	esc_code_version(codec, "version", &ref->version);
}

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

void esc_code_outline(struct esc_codec *outer, const struct esc_name *name,
		      struct esc_record *record) {
	const char *key = "outline";
	if (esc_codec_reads(outer))
		*record = (struct esc_record){ .name = *name, .key = ESC_STR("") };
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

void esc_code_acl_entry(struct esc_codec *outer, const char *key, struct esc_acl_entry *entry) {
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
		esc_code_acl_entry(&list, key, &policy->entries[count++]);
	if (!esc_codec_reads(&list))
		return;
	/* The accounts may have other numbers here. */
	policy->count = count;
	qsort(policy->entries, count, sizeof(*policy->entries), by_account);
	for (size_t i = 1; list.message->is_strict && i < count; i++)
		esc_codec_require(&list, by_account(&policy->entries[i - 1], &policy->entries[i]),
				  key, "names an account twice");
}

void esc_code_permissions(struct esc_codec *outer, const char *key, struct esc_policy *policy) {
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

void esc_code_details(struct esc_codec *outer, struct esc_record *record) {
	esc_codec_require(outer, record->exists, "outline", "is missing");
	ESC_CODEC_GROUP(codec, outer, "details");
	ESC_CODE_NUMBER(&codec, "version", record->version, UINT64_MAX);
	esc_code_user(&codec, "user", &record->policy.uid);
	esc_code_group(&codec, "group", &record->policy.gid);
	esc_code_permissions(&codec, "permissions", &record->policy);
	ESC_CODEC_SET(&codec, record->has_defaults,
		      esc_codec_has(&codec, "defaults", record->has_defaults));
	if (record->has_defaults)
		esc_code_permissions(&codec, "defaults", &record->defaults);
	ESC_CODE_LIST(&codec, "labels", record->labels, record->label_count, code_label);
	esc_code_flag(&codec, "protected", &record->is_protected);
}
