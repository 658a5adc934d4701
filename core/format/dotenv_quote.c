/* The only escapes that the readers share are \n and \r in double quotes. Node's knows no other,
 * not even for a quote or a backslash, so a value needs a style in which it stands for itself. */
#include "core/format/dialect.h"

#include "core/base/utf8.h"

enum style {
	NO_STYLE,
	BARE,
	SINGLE_QUOTES,
	DOUBLE_QUOTES,
};

static bool holds_any(struct esc_str text, const char *bytes) {
	for (size_t i = 0; i < text.len; i++)
		if (esc_is_one_of(text.ptr[i], bytes))
			return true;
	return false;
}

/* Whether a backslash comes before one of these, or before the closing quote. */
static bool escapes_any(struct esc_str text, const char *bytes) {
	for (size_t i = 0; i < text.len; i++)
		if (text.ptr[i] == '\\' &&
		    (i + 1 == text.len || esc_is_one_of(text.ptr[i + 1], bytes)))
			return true;
	return false;
}

/* JavaScript ends a line at the last two as well. */
static bool is_line_break(uint32_t code) {
	return code == '\n' || code == '\r' || code == 0x2028 || code == 0x2029;
}

/* What Python or JavaScript trims, line breaks aside. */
static bool is_blank(uint32_t code) {
	return (code >= '\t' && code <= '\f') || (code >= 0x1c && code <= ' ') || code == 0x85 ||
	       code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) ||
	       code == 0x202f || code == 0x205f || code == 0x3000 || code == 0xfeff;
}

static bool is_quote(uint32_t code) {
	return code == '"' || code == '\'' || code == '`' || code == 0x2018 || code == 0x201c;
}

static bool can_go_bare(struct esc_str text) {
	for (struct esc_str rest = text; rest.len;) {
		struct esc_rune rune = esc_utf8_next(rest);
		bool is_first = rest.len == text.len, is_last = rest.len == rune.len;
		if (rune.code == '#' || is_line_break(rune.code) ||
		    (is_first && is_quote(rune.code)) ||
		    ((is_first || is_last) && is_blank(rune.code)))
			return false;
		rest = esc_str_from(rest, rune.len);
	}
	return true;
}

/* direnv and Compose replace $NAME and the like, except in single quotes. */
static bool has_parameter(struct esc_str text) {
	for (size_t i = 1; i < text.len; i++)
		if (text.ptr[i - 1] == '$' &&
		    (esc_is_alnum(text.ptr[i]) || esc_is_one_of(text.ptr[i], "_{*#$@!?-")))
			return true;
	return false;
}

/* direnv 2.32 reads line by line, and refuses a file with a line that is no assignment or comment.
 * If a value in single quotes had no such line, it would give variables of its own. */
static bool could_pass_for_several(struct esc_str text) {
	struct esc_str line, rest;
	bool has_lines = esc_str_cut(text, '\n', &line, &rest);
	for (bool more = has_lines; more;) {
		more = esc_str_cut(rest, '\n', &line, &rest);
		while (line.len && esc_is_space(line.ptr[0]))
			line = esc_str_from(line, 1);
		bool may_assign = line.len &&
				  (esc_is_alnum(line.ptr[0]) || esc_is_one_of(line.ptr[0], "_.")) &&
				  holds_any(line, "=:");
		if (line.len ? !may_assign && line.ptr[0] != '#'
			     : !more) /* the last has the quote */
			return false;
	}
	return has_lines;
}

static enum style style_of(struct esc_str text) {
	bool can_go_single = !holds_any(text, "'\r") && !escapes_any(text, "\\") &&
			     !could_pass_for_several(text);
	if (has_parameter(text))
		return can_go_single ? SINGLE_QUOTES : NO_STYLE;
	if (!holds_any(text, "\"\\")) /* in double quotes, direnv drops any backslash */
		return DOUBLE_QUOTES;
	if (can_go_single)
		return SINGLE_QUOTES;
	return can_go_bare(text) ? BARE : NO_STYLE;
}

/* python-dotenv replaces ${NAME} and ${NAME:-TEXT} in every style, and nothing escapes them. */
static bool would_be_expanded(struct esc_str text) {
	bool in_name = false, in_default = false;
	for (struct esc_str rest = text; rest.len; rest = esc_str_from(rest, 1)) {
		if (rest.ptr[0] == '}' && (in_name || in_default))
			return true;
		in_default |= in_name && esc_str_starts(rest, ":-");
		in_name = esc_str_starts(rest, "${") || (in_name && rest.ptr[0] != ':');
	}
	return false;
}

const char *esc_dotenv_check(struct esc_str text) {
	if (would_be_expanded(text))
		return "python-dotenv would expand part of its value; put it under files";
	if (style_of(text) == NO_STYLE)
		return "dotenv parsers would disagree on the quotes, backslashes or $ in its "
		       "value; put it under files";
	return NULL;
}

void esc_dotenv_quote(struct esc_buf *buf, struct esc_str text) {
	enum style style = style_of(text);
	const char *quote = style == DOUBLE_QUOTES ? "\"" : style == SINGLE_QUOTES ? "'" : "";
	esc_buf_puts(buf, quote);
	for (size_t i = 0; i < text.len; i++) {
		if (style == DOUBLE_QUOTES && esc_is_one_of(text.ptr[i], "\n\r"))
			esc_buf_puts(buf, text.ptr[i] == '\n' ? "\\n" : "\\r");
		else
			esc_buf_putc(buf, text.ptr[i]);
	}
	esc_buf_puts(buf, quote);
}
