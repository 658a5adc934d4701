/* The `pattern` keyword: RE2's syntax, matched by PCRE2 with a limit on steps. */
#include "core/lang/schema/schema.h"

#include <pcre2.h>

#include "core/base/utf8.h"

enum {
	REPEAT_MAX = 1000, /* RE2's */
	MATCH_HEAP_KIB_MAX = 128 * 1024,
};

#define RE2_SPACE "\\t\\n\\f\\r "
#define DIGITS "0123456789"

/* PCRE2 accepts far more than RE2, and reads a few things otherwise. So the pattern is rewritten,
 * piece by piece, and whatever RE2 lacks is refused. Each function takes its piece off the text. */
struct translator {
	struct esc_str text;
	struct esc_buf *out;
};

static size_t span(struct esc_str text, size_t at, const char *set) {
	while (at < text.len && esc_is_one_of(text.ptr[at], set))
		at++;
	return at;
}

static char at(const struct translator *from, size_t index) {
	if (index >= from->text.len)
		return '\0';
	return from->text.ptr[index];
}

static bool replace(struct translator *from, size_t len, const char *replacement) {
	esc_buf_puts(from->out, replacement);
	from->text = esc_str_from(from->text, len);
	return true;
}

static bool copy(struct translator *from, size_t len) {
	if (len > from->text.len)
		return false;
	esc_buf_add(from->out, esc_str_slice(from->text, 0, len));
	return replace(from, len, "");
}

static bool copy_through(struct translator *from, const char *end) {
	return copy(from, esc_str_find(from->text, esc_str_of(end)) + strlen(end));
}

static bool translate_octal(struct translator *from) {
	size_t end = ESC_MIN(span(from->text, 1, "01234567"), strlen("\\777"));
	if (end == 1 || (end == 2 && at(from, 1) != '0'))
		return false; /* a back-reference */
	return replace(from, 1, "\\o{") && copy(from, end - 1) && replace(from, 0, "}");
}

static bool translate_escape(struct translator *from, bool in_class) {
	char letter = at(from, 1);
	if (esc_is_digit(letter))
		return translate_octal(from);
	if (esc_is_one_of(letter, "xpP") && at(from, 2) == '{')
		return copy_through(from, "}");
	switch (letter) {
	case 's':
		return replace(from, 2, in_class ? RE2_SPACE : "[" RE2_SPACE "]");
	case 'S':
		return replace(from, 2, in_class ? "\\S\\x0b" : "[^" RE2_SPACE "]");
	case 'v':
		return replace(from, 2, "\\x0b");
	case 'x':
		return esc_hex_value(at(from, 2)) >= 0 && esc_hex_value(at(from, 3)) >= 0 &&
		       copy(from, 4);
	case 'p':
	case 'P':
		return copy(from, 3);
	case 'Q':
		return !in_class && (copy_through(from, "\\E") || copy(from, from->text.len));
	default:
		return (esc_is_one_of(letter, in_class ? "afnrtdDwW" : "afnrtdDwWbBAz") ||
			(!esc_is_alpha(letter) && !(letter & 0x80))) &&
		       copy(from, 2);
	}
}

static bool translate_class(struct translator *from) {
	copy(from, at(from, 1) == '^' ? 2 : 1);
	bool after_set = false; /* such as \d, which cannot start a range */
	for (bool first = true; first || at(from, 0) != ']'; first = false) {
		char c = at(from, 0);
		size_t name_end = span(from->text, 2, "^abcdefghijklmnopqrstuvwxyz");
		bool named = esc_str_starts(from->text, "[:") && at(from, name_end) == ':' &&
			     at(from, name_end + 1) == ']';
		bool is_set = named || (c == '\\' && esc_is_one_of(at(from, 1), "dDsSwWpP"));
		if (!named && (esc_is_one_of(c, "[]:.=") || (c == '-' && after_set)))
			esc_buf_putc(from->out, '\\');
		if (!(c == '\\' ? translate_escape(from, true)
				: copy(from, named ? name_end + 2 : 1)))
			return false;
		after_set = is_set;
	}
	return copy(from, 1);
}

static bool translate_group(struct translator *from) {
	if (at(from, 1) != '?')
		return replace(from, 1, "(?:");
	size_t begin = at(from, 2) == 'P' ? 3 : 2, end = begin + 1;
	if (at(from, begin) == '<') {
		while (esc_is_alnum(at(from, end)) || at(from, end) == '_')
			end++;
		return end > begin + 1 && at(from, end) == '>' && replace(from, end + 1, "(?:");
	}
	end = span(from->text, 2, "imsU-");
	return esc_is_one_of(at(from, end), ":)") && copy(from, end + 1);
}

/* The length of the repetition operator that the text starts with, or 0. */
static size_t repeat_length(const struct translator *from) {
	if (at(from, 0) != '{')
		return esc_is_one_of(at(from, 0), "*+?");
	size_t end = span(from->text, 1, DIGITS);
	if (end > 1 && at(from, end) == ',')
		end = span(from->text, end + 1, DIGITS);
	return end > 1 && at(from, end) == '}' ? end + 1 : 0;
}

static bool translate_repeat(struct translator *from, size_t len) {
	for (size_t i = 0, count = 0; i < len; i++) {
		count = esc_is_digit(at(from, i)) ? count * 10 + (size_t)(at(from, i) - '0') : 0;
		if (count > REPEAT_MAX)
			return false;
	}
	return copy(from, len + (at(from, len) == '?')) && !repeat_length(from);
}

static bool translate_piece(struct translator *from) {
	size_t repeat = repeat_length(from);
	if (repeat)
		return translate_repeat(from, repeat);
	switch (at(from, 0)) {
	case '\\':
		return translate_escape(from, false);
	case '[':
		return translate_class(from);
	case '(':
		return translate_group(from);
	case '{':
		return replace(from, 1, "\\{");
	default:
		return copy(from, 1);
	}
}

static void *arena_allocate(size_t size, void *arena) {
	return esc_arena_array(arena, size, 1);
}

static void arena_release(void *memory, void *arena) {
	(void)memory;
	(void)arena;
}

const char *esc_pattern_compile(struct esc_arena *arena, struct esc_str text,
				const struct esc_pattern **ret) {
	ESC_BUF(out);
	for (struct translator from = { text, &out }; from.text.len;)
		if (!translate_piece(&from))
			return "is not RE2 syntax, which has no look-around or back-references";

	pcre2_general_context *memory =
		pcre2_general_context_create(arena_allocate, arena_release, arena);
	pcre2_compile_context *context = memory ? pcre2_compile_context_create(memory) : NULL;
	arena->exhausted |= out.failed;
	if (arena->exhausted)
		return "needs more memory than there is";
	pcre2_set_newline(context, PCRE2_NEWLINE_LF);

	const uint32_t options =
		PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALT_CIRCUMFLEX | PCRE2_AUTO_CALLOUT;
	int error;
	size_t offset;
	const pcre2_code *code = pcre2_compile((PCRE2_SPTR)esc_buf_str(&out).ptr, out.len, options,
					       &error, &offset, context);
	if (!code)
		return error == PCRE2_ERROR_PATTERN_TOO_LARGE ? "is too large"
							      : "is not a valid regular expression";
	*ret = (const struct esc_pattern *)code;
	return NULL;
}

struct meter {
	int64_t budget;
	int64_t price; /* of one item */
	size_t position;
};

/* Counts steps in a callout before each item. PCRE2's own limit restarts at each position in the
 * subject, and ignores the characters that one repeat consumes. */
static int charge(pcre2_callout_block *block, void *data) {
	struct meter *meter = data;
	size_t position = block->current_position;
	meter->budget -= meter->price + (int64_t)(position - ESC_MIN(position, meter->position));
	meter->position = position;
	return meter->budget < 0 ? PCRE2_ERROR_CALLOUT : 0;
}

/* RE2 reads a byte that is not UTF-8 as U+FFFD. */
static void repair(struct esc_buf *buf, struct esc_str text) {
	while (text.len) {
		struct esc_rune rune = esc_utf8_next(text);
		esc_buf_add(buf, rune.valid ? esc_str_slice(text, 0, rune.len) : ESC_STR("\ufffd"));
		text = esc_str_from(text, rune.len);
	}
}

/* Tries backtracking first, since it is usually faster. If that takes too many steps, the DFA
 * matcher gives the same answer without exponential time. */
static int match_within(const pcre2_code *code, struct esc_str subject, pcre2_match_data *match,
			pcre2_match_context *context, int64_t *budget) {
	enum {
		TRIAL_STEPS = 100000,
		TRIAL_STEPS_PER_BYTE = 16,
		PARALLEL_PRICE = 8,
		PARALLEL_ROOM = 3000
	};
	PCRE2_SPTR text = (PCRE2_SPTR)subject.ptr;
	int64_t trial = ESC_MIN(*budget, TRIAL_STEPS + TRIAL_STEPS_PER_BYTE * (int64_t)subject.len);
	struct meter meter = { .budget = trial, .price = 1 };
	pcre2_set_callout(context, charge, &meter);
	int rc = pcre2_match(code, text, subject.len, 0, PCRE2_NO_UTF_CHECK, match, context);
	*budget -= trial - meter.budget;
	if (rc >= 0 || rc == PCRE2_ERROR_NOMATCH)
		return rc;
	int room[PARALLEL_ROOM];
	meter = (struct meter){ .budget = *budget, .price = PARALLEL_PRICE };
	rc = pcre2_dfa_match(code, text, subject.len, 0, PCRE2_NO_UTF_CHECK | PCRE2_DFA_SHORTEST,
			     match, context, room, ESC_COUNT(room));
	*budget = meter.budget;
	return rc;
}

bool esc_pattern_matches(const struct esc_pattern *pattern, struct esc_str subject,
			 int64_t *budget) {
	ESC_BUF(repaired);
	if (!esc_utf8_is_valid(subject)) {
		repair(&repaired, subject);
		subject = esc_buf_str(&repaired);
	}
	*budget -= (int64_t)subject.len;
	pcre2_match_data *match = pcre2_match_data_create(1, NULL);
	pcre2_match_context *context = pcre2_match_context_create(NULL);
	int rc = PCRE2_ERROR_NOMEMORY;
	if (match && context && !repaired.failed) {
		pcre2_set_heap_limit(context, MATCH_HEAP_KIB_MAX);
		rc = match_within((const pcre2_code *)pattern, subject, match, context, budget);
	}
	pcre2_match_context_free(context);
	pcre2_match_data_free(match);
	if (rc < 0 && rc != PCRE2_ERROR_NOMATCH)
		*budget = -1;
	return rc >= 0;
}
