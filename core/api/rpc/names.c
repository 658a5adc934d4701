/* The shapes of what names something: an environment, a version, an account, an error. */
#include "core/api/rpc/shapes.h"
#include "core/base/utf8.h"
#include "core/model/unmapped_id.h"
#include "core/model/user.h"

#define NO_ACCOUNT "does not name an account"

enum {
	SPELLINGS_MAX = 2 * (ESC_ACL_ENTRIES_MAX + 2), /* all that a record can name */
	REQUEST_ACCOUNTS_MAX = 2048, /* each costs a question to the user database */
	ERRNO_MAX = 4095,
};

struct esc_spelling {
	enum esc_account_kind kind;
	uint32_t id;
	struct esc_str name;
};

void esc_carry_name(struct esc_coder *coder, const char *key, struct esc_name *name) {
	struct esc_str text = esc_carry_word(coder, key, esc_str_of(name->text));
	if (!esc_coder_reads(coder))
		return;
	*name = (struct esc_name){ 0 };
	esc_coder_require(coder, !text.len || esc_name_extend(name, text, NULL) == 0, key,
			  "is not a valid name");
}

void esc_carry_env(struct esc_coder *coder, const char *key, struct esc_name *name) {
	esc_carry_name(coder, key, name);
	esc_coder_require(coder, name->level == ESC_ENV, key, "does not name an environment");
}

/* No version is not the same as the tag `latest`: the audit log tells them apart. */
void esc_carry_version(struct esc_coder *coder, const char *key, struct esc_version *version) {
	ESC_BUF(spelled);
	if (version->number || version->tag[0])
		esc_version_write(&spelled, version);
	struct esc_str text = esc_carry_word(coder, key, esc_buf_str(&spelled));
	if (esc_coder_reads(coder))
		esc_coder_require(coder, esc_version_parse(text, version, NULL) == 0, key,
				  "is not a valid version");
	else
		coder->message->out->failed |= spelled.failed;
}

void esc_carry_id(struct esc_coder *coder, const char *key, struct esc_id *id) {
	struct esc_str bytes = esc_carry_word(
		coder, key, (struct esc_str){ (char *)id->bytes, sizeof(id->bytes) });
	if (esc_coder_require(coder, bytes.len == sizeof(id->bytes), key, "is not an id") &&
	    esc_coder_reads(coder))
		memcpy(id->bytes, bytes.ptr, bytes.len);
}

/* By its name or, if it has none yet, by its id. */
static const struct esc_spelling *recall(const struct esc_message *message,
					 struct esc_spelling wanted) {
	for (size_t i = 0; i < message->spellings->count; i++) {
		const struct esc_spelling *known = &message->spellings->items[i];
		if (known->kind == wanted.kind &&
		    (wanted.name.len ? esc_str_eq(known->name, wanted.name)
				     : known->id == wanted.id))
			return known;
	}
	return NULL;
}

static void remember(struct esc_message *message, struct esc_spelling spelling) {
	if (message->spellings->count == SPELLINGS_MAX)
		return;
	spelling.name = esc_arena_copy(message->arena, spelling.name);
	if (spelling.name.len)
		ESC_APPEND(message->arena, message->spellings->items, message->spellings->count,
			   spelling);
}

/* An account goes back as it came. A bare number of the other host's must not turn into the name
 * of whoever has that number here. */
static void write_account(struct esc_coder *coder, const char *key, struct esc_spelling account) {
	const struct esc_spelling *known = recall(coder->message, account);
	if (known) {
		esc_carry_word(coder, key, known->name);
		return;
	}
	struct esc_user_name name = esc_account_export(account.kind, account.id);
	account.name = esc_carry_word(coder, key, esc_str_of(name.text));
	remember(coder->message, account);
}

/* A name that this host lacks is remembered for ever, and those in the store need room too. */
static bool may_import(struct esc_spelling account) {
	uint32_t id;
	return !esc_strangers_would_crowd(account.name) ||
	       esc_account_find(account.kind, account.name, &id, &(struct esc_err){ 0 }) == 0;
}

static uint32_t read_account(struct esc_coder *coder, const char *key, enum esc_account_kind kind) {
	struct esc_spelling account = { .kind = kind,
					.name = esc_carry_word(coder, key, ESC_STR("")) };
	if (!esc_coder_require(coder,
			       account.name.len &&
				       account.name.len < sizeof(struct esc_user_name) &&
				       esc_utf8_plain_length(account.name) != SIZE_MAX,
			       key, NO_ACCOUNT))
		return UINT32_MAX;
	/* The largest number means no one, as in the record of a gap. */
	uint32_t number;
	if (esc_str_to_u32(account.name, &number) && number == UINT32_MAX) {
		esc_coder_require(coder, !coder->message->is_strict, key, NO_ACCOUNT);
		return number;
	}
	bool is_request = coder->message->is_strict;
	if (is_request &&
	    !esc_coder_require(coder, ++coder->message->account_count <= REQUEST_ACCOUNTS_MAX, key,
			       "has one account too many"))
		return UINT32_MAX;
	const struct esc_spelling *known = recall(coder->message, account);
	if (known)
		return known->id;
	if (is_request &&
	    !esc_coder_require(
		    coder, may_import(account), key,
		    "names an account that the server lacks, and has no room to remember"))
		return UINT32_MAX;
	account.id = esc_account_import(kind, account.name);
	remember(coder->message, account);
	return account.id;
}

static void carry_account(struct esc_coder *coder, const char *key, enum esc_account_kind kind,
			  uint32_t *id) {
	if (esc_coder_reads(coder))
		*id = read_account(coder, key, kind);
	else
		write_account(coder, key, (struct esc_spelling){ .kind = kind, .id = *id });
}

void esc_carry_user(struct esc_coder *coder, const char *key, uid_t *uid) {
	carry_account(coder, key, ESC_USER, uid);
}

void esc_carry_group(struct esc_coder *coder, const char *key, gid_t *gid) {
	carry_account(coder, key, ESC_GROUP, gid);
}

void esc_carry_mark(struct esc_coder *outer, const char *key, struct esc_mark *mark) {
	ESC_CODER_GROUP(coder, outer, key);
	ESC_CARRY_TIME(&coder, "time", mark->time);
	esc_carry_user(&coder, "user", &mark->uid);
}

/* By name, since the numbers differ between architectures. */
static const char *outcome_name(int outcome) {
	const char *name = outcome ? strerrorname_np(-outcome) : "ok";
	return name ? name : "EIO";
}

void esc_carry_outcome(struct esc_coder *coder, const char *key, int *outcome) {
	struct esc_str name = esc_carry_word(coder, key, esc_str_of(outcome_name(*outcome)));
	if (!esc_coder_require(coder, name.len, key, "is missing") || !esc_coder_reads(coder))
		return;
	*outcome = 0;
	while (*outcome >= -ERRNO_MAX && !esc_str_is(name, outcome_name(*outcome)))
		--*outcome;
	/* Inside escfs, those two are no failures but say when to call again. */
	if (*outcome < -ERRNO_MAX || *outcome == -EAGAIN || *outcome == -EINPROGRESS)
		*outcome = -EIO;
}
