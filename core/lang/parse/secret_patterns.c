/* Estimates from a text alone, whatever its key, whether it is a credential. */
#include "core/lang/parse/secret_detect.h"

#include <arpa/inet.h>
#include <stdlib.h>

/* Rough entropy in bits. Words have about 2 a letter, so 16 letters stay under the threshold. */
enum {
	SAMPLE_BYTES = 16,
	RANDOM_BITS = 44,
	PATTERN_BITS = 1,
	WORD_BITS = 2,
	DIGIT_BITS = 3,
	CLUSTER_BITS = 5,
	SWITCH_BITS = 6,
};

enum {
	RANDOM_TOKEN_BYTES_MIN = 20,
	TOKEN_BODY_BYTES_MIN = 6,    /* after a vendor's prefix */
	WORDS_BYTES_MAX = 24,        /* more may be a passphrase */
	NUMBERED_WORD_BYTES_MAX = 5, /* web01 and utf8, but not hunter2 */
	CAPITALS_INSIDE_MAX = 2,     /* of a word in camelCase */
	HOST_BYTES_MAX = 253,
};

static bool is_lower(char c) {
	return c >= 'a' && c <= 'z';
}

static bool is_consonant(char c) {
	return esc_is_alpha(c) && !esc_is_one_of(c | 0x20, "aeiouy");
}

static bool is_separator(char c) {
	return esc_is_one_of(c, " -_./:") || c & 0x80;
}

static unsigned entropy_bits(char second_last, char last, char c) {
	if (c == last || (abs(c - last) == 1 && c - last == last - second_last))
		return PATTERN_BITS;
	if (is_separator(c) || is_separator(last))
		return WORD_BITS;
	if (esc_is_digit(c) && esc_is_digit(last))
		return DIGIT_BITS;
	if (!esc_is_alpha(c) || !esc_is_alpha(last) || (is_lower(last) && !is_lower(c)))
		return SWITCH_BITS;
	return is_consonant(c) && is_consonant(last) && is_consonant(second_last) ? CLUSTER_BITS
										  : WORD_BITS;
}

bool esc_text_looks_random(struct esc_str text) {
	/* Tokens often start with a readable prefix, so this looks for any random stretch. */
	unsigned recent[SAMPLE_BYTES] = { 0 }, bits = 0;
	char second_last = ' ', last = ' ';
	for (size_t i = 0; i < text.len && bits < RANDOM_BITS; i++) {
		bits -= recent[i % SAMPLE_BYTES];
		bits += recent[i % SAMPLE_BYTES] = entropy_bits(second_last, last, text.ptr[i]);
		second_last = last;
		last = text.ptr[i];
	}
	return bits >= RANDOM_BITS;
}

/* Takes the next run of letters, digits and that punctuation. It is empty at the end of the text.
 */
static struct esc_str take_run(struct esc_str *text, const char *punctuation) {
	size_t begin = 0;
	while (begin < text->len && !esc_is_alnum(text->ptr[begin]))
		begin++;
	size_t end = begin;
	while (end < text->len &&
	       (esc_is_alnum(text->ptr[end]) || esc_is_one_of(text->ptr[end], punctuation)))
		end++;
	struct esc_str run = esc_str_slice(*text, begin, end);
	*text = esc_str_from(*text, end);
	return run;
}

struct counts {
	size_t lower, upper, digits;
};

static struct counts count_characters(struct esc_str text) {
	struct counts counts = { 0 };
	for (size_t i = 0; i < text.len; i++) {
		counts.lower += is_lower(text.ptr[i]);
		counts.upper += esc_is_alpha(text.ptr[i]) && !is_lower(text.ptr[i]);
		counts.digits += esc_is_digit(text.ptr[i]);
	}
	return counts;
}

static bool holds_vendor_token(struct esc_str text) {
	static const char *const prefixes[] = {
		"sk_live_",    "sk_test_", "rk_live_",  "rk_test_", "whsec_", "sk-proj-",
		"sk-ant-",     "ghp_",     "gho_",      "ghu_",     "ghs_",   "ghr_",
		"github_pat_", "glpat-",   "xoxb-",     "xoxp-",    "xapp-",  "AIza",
		"hvs.",        "pypi-AgE", "dckr_pat_", "dop_v1_",  "shpat_", "AGE-SECRET-KEY-",
	};
	for (struct esc_str run; (run = take_run(&text, "_-.")).len;)
		for (size_t i = 0; i < ESC_COUNT(prefixes); i++)
			if (esc_str_starts(run, prefixes[i]) &&
			    run.len >= strlen(prefixes[i]) + TOKEN_BODY_BYTES_MIN)
				return true;
	return false;
}

/* Digests and ids have letters of one case, and names have few digits or none. */
static bool holds_random_token(struct esc_str text) {
	for (struct esc_str run; (run = take_run(&text, "+")).len;) {
		struct counts counts = count_characters(run);
		if (run.len >= RANDOM_TOKEN_BYTES_MIN && counts.digits &&
		    ESC_MIN(counts.lower, counts.upper) >= run.len / 5 &&
		    esc_text_looks_random(run))
			return true;
	}
	return false;
}

/* `text` is what follows `://` in a word. Passwords often have an unescaped / or @. */
static bool has_password(struct esc_str text) {
	const char *at_sign = memrchr(text.ptr, '@', text.len);
	struct esc_str user, password, port, path;
	if (!at_sign || !esc_str_cut(esc_str_slice(text, 0, (size_t)(at_sign - text.ptr)), ':',
				     &user, &password))
		return false;
	bool is_port = esc_str_cut(password, '/', &port, &path) && port.len &&
		       count_characters(port).digits == port.len;
	return password.len && !is_port && !memchr(user.ptr, '/', user.len);
}

/* As in jdbc:oracle:thin:USER/PASSWORD@HOST. */
static bool has_oracle_password(struct esc_str word) {
	struct esc_str address = esc_str_from(word, esc_str_find(word, ESC_STR("jdbc:oracle:")));
	struct esc_str login, host, user, password;
	return esc_str_cut(address, '@', &login, &host) &&
	       esc_str_cut(login, '/', &user, &password) && password.len;
}

static bool holds_url_with_password(struct esc_str text) {
	for (size_t begin = 0, end; begin < text.len; begin = end + 1) {
		for (end = begin; end < text.len && !esc_is_space(text.ptr[end]);)
			end++;
		struct esc_str word = esc_str_slice(text, begin, end);
		if (has_oracle_password(word))
			return true;
		size_t scheme = esc_str_find(word, ESC_STR("://"));
		/* The addresses of Go's MySQL driver have no scheme. */
		if (scheme < word.len ? has_password(esc_str_from(word, scheme + strlen("://")))
				      : esc_str_has(word, "@tcp(") && has_password(word))
			return true;
	}
	return false;
}

bool esc_text_holds_credential(struct esc_str text) {
	if (esc_str_has(text, "PRIVATE KEY"))
		return true;
	if (esc_str_has(text, "-----BEGIN CERTIFICATE") || esc_str_has(text, "PUBLIC KEY") ||
	    esc_str_starts(text, "ssh-"))
		return false;
	return holds_url_with_password(text) || holds_vendor_token(text) ||
	       holds_random_token(text);
}

static bool is_plain_word(struct esc_str word) {
	struct counts counts = count_characters(word);
	if (counts.digits)
		return counts.digits == word.len || word.len <= NUMBERED_WORD_BYTES_MAX;
	return (!counts.lower || counts.upper <= 1 + CAPITALS_INSIDE_MAX) &&
	       !esc_text_looks_random(word);
}

/* Any byte beyond ASCII is taken for part of a letter. */
static bool has_only_plain_words(struct esc_str text, const char *punctuation) {
	for (size_t i = 0; i < text.len; i++)
		if (!esc_is_alnum(text.ptr[i]) && !(text.ptr[i] & 0x80) &&
		    !esc_is_one_of(text.ptr[i], punctuation))
			return false;
	for (struct esc_str word; (word = take_run(&text, "")).len;)
		if (!is_plain_word(word))
			return false;
	return true;
}

static bool is_ipv6_address(struct esc_str text) {
	char terminated[INET6_ADDRSTRLEN] = "";
	struct in6_addr address;
	if (text.len >= sizeof(terminated))
		return false;
	memcpy(terminated, text.ptr, text.len);
	return inet_pton(AF_INET6, terminated, &address) == 1;
}

/* A cloud may generate the labels of a host name, so only the last must be a word. */
static bool is_domain_name(struct esc_str text) {
	const char *dot = memrchr(text.ptr, '.', text.len);
	if (!dot || text.len > HOST_BYTES_MAX || !esc_str_is_word(text, "-.") ||
	    count_characters(text).upper)
		return false;
	struct esc_str last = esc_str_from(text, (size_t)(dot - text.ptr) + 1);
	return last.len && count_characters(last).lower == last.len && is_plain_word(last);
}

bool esc_text_is_ordinary(struct esc_str text) {
	struct esc_str host, port;
	if (!text.len || is_ipv6_address(text))
		return true;
	if (esc_str_cut(text, ':', &host, &port) && port.len &&
	    count_characters(port).digits == port.len)
		text = host;
	return is_domain_name(text) ||
	       (text.len <= WORDS_BYTES_MAX && has_only_plain_words(text, " -_.+"));
}

bool esc_text_is_ordinary_between_references(struct esc_str text) {
	return has_only_plain_words(text, " -_.,:/@?=&");
}
