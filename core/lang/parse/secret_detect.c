#include "core/lang/parse/secret_detect.h"

#include "core/lang/parse/parse.h"

enum {
	WORD_BYTES_MAX = 32,
	SETTING_NAME_BYTES_MAX = 64,
};

/* The word lists are in lower case, and separated by spaces. */
static const char secret_words[] =
	"pass pw pwd pin passphrase passcode credential cred salt pepper dsn authorization "
	"bearer psk pat mnemonic keystore kubeconfig connectionstring";
/* These also match at the end of a word, as in PGPASSWORD. */
static const char *const secret_endings[] = {
	"password",  "passwd",    "pwd",        "secret",  "token",  "apikey", "secretkey",
	"accesskey", "masterkey", "privatekey", "privkey", "dbpass", "pgpass", "rootpass",
};
static const char group_words[] = "secrets passwords tokens credentials creds apikeys";
static const char secret_key_kinds[] =
	"api access private priv secret signing encryption decryption master license licence app "
	"ssh client auth session hmac jwt deploy account admin service shared root tls ssl";
static const char plain_key_kinds[] =
	"sort partition primary foreign hash range cache public pub publishable routing object s3 "
	"group row lookup shard index order tag label project idempotency state topology";
/* As the last word of a key, these mean that the value describes a secret and is not one. */
static const char descriptions[] =
	"ttl url uri endpoint path file dir directory name names id ids arn ref type kind length "
	"len size count limit min max timeout expiry expiration expires lifetime duration age "
	"interval seconds secs minutes hours days ms rounds enabled disabled required header "
	"prefix region policy version algorithm provider host port user username method mode "
	"issuer audience scope scopes domain field format driver backend engine manager store "
	"rotation stdin";
static const char *const words_ending_in_pass[] = {
	"bypass",  "compass", "surpass",  "trespass", "overpass",  "underpass",
	"askpass", "lowpass", "highpass", "bandpass", "multipass",
};
/* These turn authentication on or off, or choose its kind. */
static const char switch_values[] =
	"true false yes no on off 0 1 none null enabled disabled basic plain login";
/* As the first word of a key, these mean that the value is a switch or a limit. */
static const char setting_prefixes[] =
	"use is has enable disable require allow skip show hide max min num";

bool esc_node_is_secret(const struct esc_node *node) {
	for (; node && esc_node_is_call(node); node = node->first)
		if (esc_str_is(node->first->key->text, ESC_SECRET_KEY))
			return true;
	return false;
}

static bool holds_secret(const struct esc_node *node) {
	for (const struct esc_node *child = node->first; child; child = child->next)
		if (esc_node_has_key(child, ESC_SECRET_KEY) || holds_secret(child))
			return true;
	return false;
}

bool esc_node_is_computed(const struct esc_node *node) {
	return esc_node_is_call(node) ||
	       (node->kind == ESC_STRING && esc_str_has(node->text, "${"));
}

bool esc_was_secret(const struct esc_node *old, bool gives_secret) {
	/* A function of a secret is a secret too. A provider's output is not, since it only logs in
	 * with it. */
	if (old && esc_node_is_call(old) && holds_secret(old) &&
	    !esc_str_starts(old->first->key->text, ESC_FUNCTION_PREFIX "open"))
		return true;
	return gives_secret && (!old || esc_node_is_computed(old));
}

int esc_refuse_empty_secret(struct esc_str secret, struct esc_err *err) {
	if (secret.len && !esc_str_is(secret, "\n") && !esc_str_is(secret, "\r\n"))
		return 0;
	return esc_fail(err, -EINVAL, "no value was given; for an empty secret, add --allow-empty");
}

static bool is_upper(char c) {
	return c >= 'A' && c <= 'Z';
}

/* Whether a word of camelCase starts here: at Key in apiKey, and in APIKey. */
static bool starts_word(struct esc_str name, size_t at) {
	bool lower_follows =
		at + 1 < name.len && esc_is_alpha(name.ptr[at + 1]) && !is_upper(name.ptr[at + 1]);
	return is_upper(name.ptr[at]) && (!is_upper(name.ptr[at - 1]) || lower_follows);
}

struct word {
	char bytes[WORD_BYTES_MAX]; /* in lower case; of a longer word, the end */
	size_t len;
};

/* Takes the next word of a name, or returns false. Trailing digits are dropped, except after a
 * single letter, as in s3. */
static bool take_word(struct esc_str *name, struct word *ret) {
	size_t begin = 0;
	while (begin < name->len && !esc_is_alpha(name->ptr[begin]))
		begin++;
	if (begin == name->len)
		return false;
	size_t end = begin + 1;
	while (end < name->len && !starts_word(*name, end) &&
	       (esc_is_alpha(name->ptr[end]) || (end == begin + 1 && esc_is_digit(name->ptr[end]))))
		end++;
	ret->len = ESC_MIN(end - begin, sizeof(ret->bytes));
	for (size_t i = 0; i < ret->len; i++)
		ret->bytes[i] = (char)(name->ptr[end - ret->len + i] | 0x20);
	*name = esc_str_from(*name, end);
	return true;
}

static bool is_among(const struct word *word, const char *words) {
	return word->len > 1 && esc_str_is_among((struct esc_str){ word->bytes, word->len }, words);
}

static bool ends_with(const struct word *word, const char *ending) {
	size_t len = strlen(ending);
	return word->len >= len && memcmp(word->bytes + word->len - len, ending, len) == 0;
}

static bool ends_with_password(const struct word *word) {
	for (size_t i = 0; i < ESC_COUNT(words_ending_in_pass); i++)
		if (ends_with(word, words_ending_in_pass[i]))
			return false;
	return ends_with(word, "pass");
}

static enum esc_key_class naming_of_word(const struct word *before, const struct word *word) {
	if (is_among(word, group_words))
		return ESC_NAME_SECRETS;
	if (is_among(word, secret_words))
		return ESC_NAME_SECRET;
	for (size_t i = 0; i < ESC_COUNT(secret_endings); i++)
		if (ends_with(word, secret_endings[i]))
			return ESC_NAME_SECRET;
	if (is_among(word, "key keys") && is_among(before, secret_key_kinds))
		return ESC_NAME_SECRET;
	if (is_among(word, "key keys") && is_among(before, plain_key_kinds))
		return ESC_NAME_ORDINARY;
	if (ends_with_password(word))
		return ESC_NAME_SECRET_OR_SWITCH;
	bool may_be = is_among(word, "keys auth cookie") || ends_with(word, "key") ||
		      ends_with(word, "pass") ||
		      (is_among(before, "connection") && is_among(word, "string"));
	return may_be ? ESC_NAME_MAYBE_SECRET : ESC_NAME_ORDINARY;
}

/* For names such as SECRETVALUE, whose words cannot be told apart. */
static bool mentions_secret(struct esc_str key) {
	static const char *const stems[] = { "pass", "pwd", "secret", "token" };
	for (size_t at = 0; at < key.len; at++)
		for (size_t i = 0; i < ESC_COUNT(stems); i++)
			if (esc_str_starts_nocase(esc_str_from(key, at), stems[i]))
				return true;
	return false;
}

enum esc_key_class esc_key_class_of(enum esc_key_class outer, struct esc_str key) {
	/* The inputs of a provider or a schema have names of their own. */
	if (esc_str_starts(key, "fn::open") || esc_str_starts(key, "fn::rotate") ||
	    esc_str_is(key, "fn::validate"))
		return ESC_NAME_ORDINARY;
	if (esc_str_starts(key, ESC_FUNCTION_PREFIX) || outer == ESC_NAME_SECRETS)
		return outer;
	enum esc_key_class key_class = outer == ESC_NAME_SECRET ? outer : ESC_NAME_ORDINARY;
	if (key_class == ESC_NAME_ORDINARY && mentions_secret(key))
		key_class = ESC_NAME_MAYBE_SECRET;
	struct word last = { 0 }, word;
	bool is_setting = false, ends_in_auth = false;
	for (; take_word(&key, &word); last = word) {
		ends_in_auth = last.len && is_among(&word, "auth");
		is_setting |= !last.len && is_among(&word, setting_prefixes);
		enum esc_key_class own = naming_of_word(&last, &word);
		key_class = ESC_MAX(key_class, own);
	}
	if (key_class != ESC_NAME_ORDINARY && (is_setting || is_among(&last, descriptions)))
		return ESC_NAME_ABOUT_SECRET;
	return ends_in_auth && key_class < ESC_NAME_SECRET ? ESC_NAME_SECRET_OR_SWITCH : key_class;
}

enum esc_key_class esc_key_class_in(enum esc_key_class outer, const struct esc_node *mapping,
				    struct esc_str key) {
	enum esc_key_class key_class = esc_key_class_of(outer, key);
	if (!mapping || mapping->kind != ESC_OBJECT || !esc_str_is_nocase(key, "value"))
		return key_class;
	for (const struct esc_node *entry = mapping->first; entry; entry = entry->next) {
		struct esc_str label = entry->key->text;
		if (entry->kind == ESC_STRING &&
		    (esc_str_is_nocase(label, "name") || esc_str_is_nocase(label, "key"))) {
			enum esc_key_class given = esc_key_class_of(outer, entry->text);
			key_class = ESC_MAX(key_class, given);
		}
	}
	return key_class;
}

enum esc_key_class esc_key_class_of_path(struct esc_path path) {
	enum esc_key_class key_class = ESC_NAME_ORDINARY;
	for (size_t i = 0; i < path.count; i++)
		if (path.steps[i].key.ptr)
			key_class = esc_key_class_of(key_class, path.steps[i].key);
	return key_class;
}

/* The name before the `=` or `:` at that offset, without quotes. It may be empty. */
static struct esc_str name_before(struct esc_str text, size_t at) {
	size_t limit = at - ESC_MIN(at, SETTING_NAME_BYTES_MAX);
	while (at > limit && esc_is_one_of(text.ptr[at - 1], " \"'"))
		at--;
	size_t begin = at;
	while (begin > limit &&
	       (esc_is_alnum(text.ptr[begin - 1]) || esc_is_one_of(text.ptr[begin - 1], "_-")))
		begin--;
	return esc_str_slice(text, begin, at);
}

/* Whether the text is a connection string, a query or a file in which a setting has a secret's
 * name. */
static bool holds_secret_setting(struct esc_str text) {
	for (size_t at = 1; at + 1 < text.len; at++) {
		bool is_colon =
			text.ptr[at] == ':' && (text.ptr[at + 1] == ' ' || text.ptr[at - 1] == '"');
		if (text.ptr[at] != '=' && !is_colon)
			continue;
		size_t value = at + 1;
		while (value < text.len && esc_is_one_of(text.ptr[value], " \"'"))
			value++;
		if (value == text.len || esc_is_one_of(text.ptr[value], ";&,}"))
			continue;
		struct esc_str name = name_before(text, at);
		if (esc_str_is(name, "sig") ||
		    esc_key_class_of(ESC_NAME_ORDINARY, name) >= ESC_NAME_SECRET)
			return true;
	}
	return false;
}

/* Whether the text is a command line with an option such as `--password word`. */
static bool holds_secret_option(struct esc_str text) {
	for (size_t at = 1; at + 1 < text.len; at++) {
		if (text.ptr[at] != ' ' || !esc_is_alnum(text.ptr[at - 1]) ||
		    esc_is_one_of(text.ptr[at + 1], " -\n"))
			continue;
		struct esc_str name = name_before(text, at);
		if (esc_str_starts(name, "--") && !esc_str_starts(name, "--no-") &&
		    esc_key_class_of(ESC_NAME_ORDINARY, name) >= ESC_NAME_SECRET)
			return true;
	}
	return false;
}

static bool is_switch(struct esc_str text) {
	struct esc_str rest = text;
	struct word word;
	return !text.len || esc_str_is_among(text, switch_values) ||
	       (take_word(&rest, &word) && word.len == text.len && is_among(&word, switch_values));
}

static bool is_secret_by_itself(struct esc_str text) {
	return esc_text_holds_credential(text) || esc_str_has(text, ESC_SECRET_KEY) ||
	       holds_secret_setting(text) || holds_secret_option(text);
}

enum esc_verdict esc_classify(enum esc_key_class key_class, struct esc_str text) {
	if (key_class >= ESC_NAME_SECRET || is_secret_by_itself(text))
		return ESC_LOOKS_SECRET;
	if (key_class == ESC_NAME_SECRET_OR_SWITCH)
		return is_switch(text) ? ESC_LOOKS_PLAIN : ESC_LOOKS_SECRET;
	if (key_class != ESC_NAME_ORDINARY && esc_text_looks_random(text))
		return ESC_LOOKS_SECRET;
	if (esc_text_is_ordinary(text))
		return ESC_LOOKS_PLAIN;
	bool is_name_or_place =
		esc_text_is_ordinary_between_references(text) || esc_str_has(text, "/");
	if (key_class == ESC_NAME_ABOUT_SECRET && !is_name_or_place)
		return ESC_LOOKS_SECRET;
	return key_class == ESC_NAME_MAYBE_SECRET ? ESC_LOOKS_SECRET : ESC_LOOKS_UNCERTAIN;
}

enum esc_verdict esc_classify_fragments(enum esc_key_class key_class, struct esc_str text) {
	if (is_secret_by_itself(text))
		return ESC_LOOKS_SECRET;
	if (esc_text_is_ordinary_between_references(text))
		return ESC_LOOKS_PLAIN;
	return key_class >= ESC_NAME_MAYBE_SECRET ? ESC_LOOKS_SECRET : ESC_LOOKS_UNCERTAIN;
}
