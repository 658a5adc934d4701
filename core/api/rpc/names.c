/* The shapes of what names something: an environment, a version, an account, an error. */
#include "core/api/rpc/shapes.h"
#include "core/base/utf8.h"
#include "core/model/unmapped_id.h"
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
	for (size_t i = 0; i < message->principal_names->count; i++) {
		const struct esc_principal_name *known = &message->principal_names->items[i];
		if (known->kind == wanted.kind &&
		    (wanted.name.len ? esc_str_eq(known->name, wanted.name)
				     : known->id == wanted.id))
			return known;
	}
	return NULL;
}

static void remember(struct esc_message *message, struct esc_principal_name spelling) {
	if (message->principal_names->count == PRINCIPAL_NAMES_MAX)
		return;
	spelling.name = esc_arena_copy(message->arena, spelling.name);
	if (spelling.name.len)
		ESC_APPEND(message->arena, message->principal_names->items,
			   message->principal_names->count, spelling);
}

/* An account goes back as it came. A bare number of the other host's must not turn into the name
 * of whoever has that number here. */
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
	return !esc_strangers_would_crowd(account.name) ||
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
			   struct esc_author_stamp *mark) {
	ESC_CODEC_GROUP(codec, outer, key);
	ESC_CODE_TIME(&codec, "time", mark->time);
	esc_code_user(&codec, "user", &mark->uid);
}

void esc_code_outcome(struct esc_codec *codec, const char *key, int *outcome) {
	struct esc_str name = esc_code_word(codec, key, esc_str_of(esc_result_name(*outcome)));
	if (!esc_codec_require(codec, name.len, key, "is missing") || !esc_codec_reads(codec))
		return;
	*outcome = esc_result_parse(name);
	/* These say when to call again, which only this process can know. */
	if (*outcome == ESC_CAS_FAILED || *outcome == ESC_WOULD_BLOCK || *outcome == ESC_PENDING)
		*outcome = -EIO;
}
