/* Heuristics that decide whether a value is a secret, or ought to be, for `env set` and `env
 * import`. Arguments are only borrowed. The functions are thread-safe. */
#pragma once

#include "core/lang/yaml/node.h"

/* Whether the node is an fn::secret, or calls around nothing but one. It may be NULL. */
bool esc_node_is_secret(const struct esc_node *node);
/* Whether text that replaces `old` replaces a secret. `old` is what is written at a place, or NULL,
 * and `gives_secret` tells whether the value there, written or inherited, is a secret. */
bool esc_was_secret(const struct esc_node *old, bool gives_secret);
/* Whether the node is a call, or a string with references. */
bool esc_node_is_computed(const struct esc_node *node);
/* Fails for an empty text or a lone line break, which a failed command or an unset variable
 * gives. */
int esc_refuse_empty_secret(struct esc_str secret, struct esc_err *err);

/* How strongly the keys that lead to a value suggest a secret, from least to most. */
enum esc_key_class {
	ESC_NAME_ORDINARY,
	ESC_NAME_ABOUT_SECRET, /* tokenTTL, SECRET_ID: no secret if it is a word, a path or a URL */
	ESC_NAME_MAYBE_SECRET, /* key, STRIPE_KEY: it is a secret unless it is a plain word */
	ESC_NAME_SECRET_OR_SWITCH, /* SMTPPASS, REDIS_AUTH: a secret unless it is such as `true` */
	ESC_NAME_SECRET,           /* password, api_key */
	ESC_NAME_SECRETS,          /* secrets, credentials: whatever lies below is one too */
};

/* Classifies a member's key, given the class of its mapping. Items have the class of their list. */
enum esc_key_class esc_key_class_of(enum esc_key_class outer, struct esc_str key);
/* The same, but in `{name: DB_PASSWORD, value: x}` the `name` member classifies the value. The
 * mapping may be NULL. */
enum esc_key_class esc_key_class_in(enum esc_key_class outer, const struct esc_node *mapping,
				    struct esc_str key);
enum esc_key_class esc_key_class_of_path(struct esc_path path);

enum esc_verdict {
	ESC_LOOKS_PLAIN,
	/* Such as a URL or a sentence. It is plain when a user types it for `env set`, and secret
	 * when it comes from a file that nobody may have read. */
	ESC_LOOKS_UNCERTAIN,
	ESC_LOOKS_SECRET,
};

enum esc_verdict esc_classify(enum esc_key_class key_class, struct esc_str text);
/* The same for the text between the references of a string, which keep their own secrecy. */
enum esc_verdict esc_classify_fragments(enum esc_key_class key_class, struct esc_str text);

/* Whether the text is more like a generated password than like words. */
bool esc_text_looks_random(struct esc_str text);
/* Whether the text holds a private key, a URL with a password, or a token that has a vendor's
 * prefix or random characters. */
bool esc_text_holds_credential(struct esc_str text);
/* Whether the text is empty, a number, a few plain words, or a host with an optional port. */
bool esc_text_is_ordinary(struct esc_str text);
/* Whether the text has only plain words and the punctuation of URLs, as `http://` and `/logs`
 * do. */
bool esc_text_is_ordinary_between_references(struct esc_str text);
