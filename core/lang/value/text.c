#include "core/lang/value/text.h"

#include "core/base/utf8.h"

enum {
	EXCERPT_REACH = 100 /* bytes on each side of a position */
};

size_t esc_line_break(struct esc_str text) {
	static const char *const breaks[] = { "\r\n", "\r", "\n", "\xc2\x85", "\u2028", "\u2029" };
	for (size_t i = 0; text.len && i < ESC_COUNT(breaks); i++)
		if (text.ptr[0] == breaks[i][0] && esc_str_starts(text, breaks[i]))
			return strlen(breaks[i]);
	return 0;
}

struct esc_position esc_text_position(const struct esc_text *source, size_t byte) {
	struct esc_position position = { .line = 1, .column = 1, .byte = (uint32_t)byte };
	for (size_t at = 0; at < byte;) {
		size_t len = esc_line_break(esc_str_from(source->text, at));
		if (len) {
			position.line++;
			position.column = 1;
			at += len;
		} else {
			position.column += !esc_utf8_is_continuation(source->text.ptr[at++]);
		}
	}
	return position;
}

struct esc_place esc_text_place(const struct esc_text *source, size_t byte) {
	struct esc_position position = esc_text_position(source, byte);
	return (struct esc_place){ .source = source, .begin = position, .end = position };
}

void esc_text_hide(struct esc_text *source, struct esc_arena *arena, struct esc_span span) {
	if (source->hidden_count) {
		/* Without this check, each secret on one long line would search for its end
		 * again. */
		const struct esc_span *last = &source->hidden[source->hidden_count - 1];
		if (last->begin <= span.begin && span.end <= last->end)
			return;
	}
	while (span.end < source->text.len && source->text.ptr[span.end] != '\n' &&
	       source->text.ptr[span.end] != '\r')
		span.end++;
	ESC_APPEND(arena, source->hidden, source->hidden_count, span);
}

static size_t start_of_character(struct esc_str text, size_t at) {
	for (int i = 1; i < ESC_UTF8_BYTES_MAX && at > 0 && at < text.len; i++)
		at -= esc_utf8_is_continuation(text.ptr[at]);
	return at;
}

bool esc_text_excerpt(const struct esc_text *source, size_t byte, struct esc_excerpt *ret) {
	struct esc_str text = source->text;
	size_t begin = start_of_character(text, byte - ESC_MIN(byte, EXCERPT_REACH));
	size_t end = start_of_character(text, ESC_MIN(byte + EXCERPT_REACH, text.len));
	bool cut_before = begin > 0, cut_after = end < text.len;

	for (size_t at = begin; at < end; at++) {
		size_t len = esc_line_break(esc_str_from(text, at));
		if (len && at < byte) {
			begin = at + len;
			cut_before = false;
		} else if (len) {
			end = at;
			cut_after = false;
		}
	}
	for (size_t i = 0; i < source->hidden_count; i++) {
		if (source->hidden[i].begin < end && source->hidden[i].end > begin) {
			end = source->hidden[i].begin;
			cut_after = true;
		}
	}
	if (end <= begin)
		return false;

	byte = ESC_MAX(ESC_MIN(byte, end), begin);
	*ret = (struct esc_excerpt){ .before = esc_str_slice(text, begin, byte),
				     .after = esc_str_slice(text, byte, end),
				     .cut_before = cut_before,
				     .cut_after = cut_after };
	return true;
}
