/* Turns the service's diagnostics, which are text, into the API's. */
#include "core/api/esc/call.h"

#include "core/api/esc/shape.h"
#include "core/base/utf8.h"

#define UNKNOWN_KEY "unknown key "

/* `NAME[:LINE:COLUMN]: SEVERITY: MESSAGE`, or a message alone. No name holds a colon. */
struct headline {
	struct esc_str name, severity, message;
	struct esc_position position; /* its line is 0 if it has none */
};

static struct headline read_headline(struct esc_str text) {
	struct headline it = { 0 };
	struct esc_str place, rest, line, column;
	esc_str_cut(text, ' ', &place, &rest);
	esc_str_cut(rest, ':', &it.severity, &it.message);
	if (!esc_str_is(it.severity, "error") && !esc_str_is(it.severity, "warning"))
		return (struct headline){ .message = text };
	it.message = esc_str_trim(it.message);
	esc_str_cut(place, ':', &it.name, &rest);
	esc_str_cut(rest, ':', &line, &rest);
	esc_str_cut(rest, ':', &column, &rest);
	if (!esc_str_to_u32(line, &it.position.line) ||
	    !esc_str_to_u32(column, &it.position.column))
		return (struct headline){ .severity = it.severity, .message = text };
	return it;
}

/* Goes through the request's body, whose diagnostics come in order. */
struct cursor {
	struct esc_str text;
	struct esc_position at;
};

static bool is_before(struct esc_position a, struct esc_position b) {
	return a.line < b.line || (a.line == b.line && a.column < b.column);
}

/* False at the end of the text or, if it is to stay in its line, of that. */
static bool advance(struct cursor *cursor, bool stays_in_line) {
	struct esc_position *at = &cursor->at;
	struct esc_str rest = esc_str_from(cursor->text, at->byte);
	uint32_t line_break = (uint32_t)esc_line_break(rest);
	if (!rest.len || (line_break && stays_in_line))
		return false;
	*at = line_break ? (struct esc_position){ .line = at->line + 1,
						  .column = 1,
						  .byte = at->byte + line_break }
			 : (struct esc_position){ .line = at->line,
						  .column = at->column + 1,
						  .byte = at->byte + esc_utf8_next(rest).len };
	return true;
}

static void rewind_cursor(struct cursor *cursor) {
	uint32_t start =
		esc_str_starts(cursor->text, ESC_BYTE_ORDER_MARK) ? strlen(ESC_BYTE_ORDER_MARK) : 0;
	cursor->at = (struct esc_position){ .line = 1, .column = 1, .byte = start };
}

/* Clients mark the text that they sent by its bytes. The range is the rest of the line, up to a
 * length that shows where it is. */
static void locate(struct cursor *cursor, struct esc_place *place) {
	enum {
		MARKED_MAX = 80
	};
	if (is_before(place->begin, cursor->at))
		rewind_cursor(cursor);
	while (is_before(cursor->at, place->begin) && advance(cursor, false))
		;
	struct cursor end = *cursor;
	for (int marked = 0; marked < MARKED_MAX && advance(&end, true);)
		marked++;
	place->begin = cursor->at;
	place->end = end.at;
}

/* The SDKs know one message by its words: `unknown property "NAME"`. */
static void write_summary(struct esc_api_call *call, struct esc_str message) {
	size_t end = esc_str_find(message, ESC_STR("\" in "));
	if (!esc_str_starts(message, UNKNOWN_KEY "\"") || end == message.len) {
		esc_out_str(call->reply, "summary", message);
		return;
	}
	struct esc_str key = esc_str_slice(message, strlen(UNKNOWN_KEY), end + 1);
	esc_out_str(call->reply, "summary",
		    esc_arena_printf(call->arena, "unknown property %.*s", (int)key.len, key.ptr));
	esc_out_str(call->reply, "detail", message);
}

/* What a route calls a definition that is the request's body. */
static bool names_body(const struct esc_api_call *call, struct esc_str name) {
	return esc_str_is(name, ESC_UNSAVED_NAME) ||
	       (strcmp(call->http->method, "PATCH") == 0 && esc_str_is(name, call->ref.name.text));
}

void esc_api_diagnostics(struct esc_api_call *call) {
	if (!call->diagnostics.len)
		return;
	struct cursor cursor = { call->http->body };
	rewind_cursor(&cursor);
	/* `and N more` has no severity of its own, and must not make warnings a failure. */
	struct esc_str severity = ESC_STR("warning");
	esc_out_open(call->reply, "diagnostics", '[');
	for (struct esc_str line, rest = esc_buf_str(&call->diagnostics); rest.len;) {
		esc_str_cut(rest, '\n', &line, &rest);
		if (!line.len || line.ptr[0] == ' ') /* a quoted line, or the caret under it */
			continue;
		struct headline it = read_headline(line);
		severity = it.severity.len ? it.severity : severity;
		esc_out_open(call->reply, NULL, '{');
		write_summary(call, it.message);
		esc_out_str(call->reply, "severity", severity);
		const struct esc_text source = { .name = it.name };
		struct esc_place place = { .source = &source,
					   .begin = it.position,
					   .end = it.position };
		if (names_body(call, it.name))
			locate(&cursor, &place);
		if (it.position.line)
			esc_shape_range(call->reply, "range", &place);
		esc_out_close(call->reply, '}');
	}
	esc_out_close(call->reply, ']');
}
