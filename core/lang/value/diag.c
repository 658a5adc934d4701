#include "core/lang/value/diag.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/base/limits.h"
#include "core/base/utf8.h"

#define INDENT "    "
#define ELLIPSIS "..."

static int compare(const struct esc_diagnostic *a, const struct esc_diagnostic *b) {
	int order = esc_str_cmp(a->place.source->name, b->place.source->name);
	if (order)
		return order;
	if (a->place.begin.byte != b->place.begin.byte)
		return a->place.begin.byte < b->place.begin.byte ? -1 : 1;
	return esc_str_cmp(a->message, b->message);
}

static size_t *counter(struct esc_diagnostics *list, enum esc_severity severity) {
	return severity == ESC_ERROR ? &list->errors : &list->warnings;
}

/* Adds the diagnostic in sorted order, with a copy of its message, unless it is a repeat. */
static void insert(struct esc_diagnostics *list, struct esc_diagnostic diagnostic) {
	size_t at = list->count;
	while (at > 0 && compare(&list->items[at - 1], &diagnostic) > 0)
		at--;
	if (at > 0 && compare(&list->items[at - 1], &diagnostic) == 0)
		return;
	if (++*counter(list, diagnostic.severity) > ESC_DIAGNOSTICS_MAX)
		return;

	struct esc_diagnostic *items =
		esc_arena_grow(list->arena, list->items, list->count, sizeof(*items));
	if (!items)
		return;
	diagnostic.message = esc_arena_copy(list->arena, diagnostic.message);
	memmove(&items[at + 1], &items[at], (list->count++ - at) * sizeof(*items));
	items[at] = diagnostic;
	list->items = items;
}

/* Replaces unprintable characters by `?`. Hosts and providers supply parts of messages. */
static void sanitize(char *text, size_t len) {
	for (size_t at = 0; at < len;) {
		struct esc_rune rune = esc_utf8_next((struct esc_str){ text + at, len - at });
		if (!esc_rune_is_displayable(rune))
			memset(text + at, '?', rune.len);
		at += rune.len;
	}
}

void esc_diagnose(struct esc_diagnostics *list, enum esc_severity severity,
		  const struct esc_place *place, const char *format, ...) {
	if (*counter(list, severity) > ESC_DIAGNOSTICS_MAX) {
		++*counter(list, severity);
		return;
	}
	char message[2 * sizeof(struct esc_err)];
	va_list args;
	va_start(args, format);
	(void)vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	sanitize(message, strlen(message));

	size_t head_len = strcspn(format, "%");
	while (head_len > 0 && esc_is_one_of(format[head_len - 1], " :"))
		head_len--;
	insert(list, (struct esc_diagnostic){ .severity = severity,
					      .place = *place,
					      .message = esc_str_of(message),
					      .head_len = head_len });
}

void esc_diagnostics_refuse(struct esc_diagnostics *list, const struct esc_place *place,
			    const char *advice, struct esc_str detail) {
	size_t kept = 0;
	for (size_t i = 0; i < list->count; i++) {
		const struct esc_diagnostic *item = &list->items[i];
		/* Past the limit, the counter must go on telling that the list is full. */
		if (item->severity == ESC_WARNING && list->warnings <= ESC_DIAGNOSTICS_MAX &&
		    item->place.source == place->source &&
		    item->place.begin.byte == place->begin.byte)
			list->warnings--;
		else
			list->items[kept++] = *item;
	}
	list->count = kept;
	char message[2 * sizeof(struct esc_err)];
	(void)snprintf(message, sizeof(message), "%s%s%.*s", advice, detail.len ? ": " : "",
		       (int)detail.len, detail.ptr);
	sanitize(message, strlen(message));
	insert(list, (struct esc_diagnostic){ .severity = ESC_ERROR,
					      .place = *place,
					      .message = esc_str_of(message),
					      .head_len = strlen(advice) });
}

static size_t dropped(size_t count) {
	return count - ESC_MIN(count, ESC_DIAGNOSTICS_MAX);
}

void esc_diagnostics_add_all(struct esc_diagnostics *list, const struct esc_diagnostics *more) {
	for (size_t i = 0; i < more->count; i++)
		insert(list, more->items[i]);
	list->errors += dropped(more->errors);
	list->warnings += dropped(more->warnings);
}

void esc_diagnostics_withhold(struct esc_diagnostics *list, const struct esc_text *source) {
	for (size_t i = 0; i < list->count; i++) {
		struct esc_diagnostic *diagnostic = &list->items[i];
		if (diagnostic->place.source == source) {
			diagnostic->message.len =
				ESC_MIN(diagnostic->message.len, diagnostic->head_len);
			diagnostic->withheld = true;
		}
	}
}

/* Returns how many characters it wrote. */
static size_t write_sanitized(struct esc_buf *buf, struct esc_str text) {
	size_t count = 0;
	for (; text.len; count++) {
		struct esc_rune rune = esc_utf8_next(text);
		if (esc_rune_is_displayable(rune))
			esc_buf_add(buf, esc_str_slice(text, 0, rune.len));
		else
			esc_buf_putc(buf, rune.code == '\t' ? ' ' : '?');
		text = esc_str_from(text, rune.len);
	}
	return count;
}

static void write_headline(struct esc_buf *buf, const struct esc_diagnostic *diagnostic,
			   const char *label) {
	const struct esc_place *place = &diagnostic->place;
	write_sanitized(buf, place->source->name);
	esc_buf_printf(buf, ":%u:%u: %s", place->begin.line, place->begin.column, label);
	esc_buf_add(buf, diagnostic->message);
}

static void write_excerpt(struct esc_buf *buf, const struct esc_place *place) {
	struct esc_excerpt excerpt;
	if (!esc_text_excerpt(place->source, place->begin.byte, &excerpt))
		return;
	size_t column =
		write_sanitized(buf, esc_str_of(excerpt.cut_before ? INDENT ELLIPSIS : INDENT));
	column += write_sanitized(buf, excerpt.before);
	write_sanitized(buf, excerpt.after);
	esc_buf_puts(buf, excerpt.cut_after ? ELLIPSIS "\n" : "\n");
	esc_buf_repeat(buf, ' ', column);
	esc_buf_puts(buf, "^\n");
}

void esc_diagnostics_write(struct esc_buf *buf, const struct esc_diagnostics *list,
			   enum esc_severity minimum) {
	for (size_t i = 0; i < list->count; i++) {
		const struct esc_diagnostic *diagnostic = &list->items[i];
		if (diagnostic->severity < minimum)
			continue;
		write_headline(buf, diagnostic,
			       diagnostic->severity == ESC_ERROR ? "error: " : "warning: ");
		esc_buf_putc(buf, '\n');
		if (!diagnostic->withheld)
			write_excerpt(buf, &diagnostic->place);
	}
	size_t more =
		dropped(list->errors) + (minimum == ESC_WARNING ? dropped(list->warnings) : 0);
	if (more)
		esc_buf_printf(buf, "and %zu more\n", more);
}

int esc_diagnostics_fail(const struct esc_diagnostics *list, struct esc_err *err) {
	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i].severity == ESC_ERROR) {
			ESC_BUF(line);
			write_headline(&line, &list->items[i], "");
			return esc_fail(err, -EINVAL, "%.*s", (int)line.len,
					esc_buf_str(&line).ptr);
		}
	}
	/* An error is counted even when there is no room to keep it. */
	return list->errors ? esc_fail_memory(err) : 0;
}

int esc_fail_exhausted(struct esc_err *err) {
	return esc_fail(err, -ENOMEM, "out of memory: one evaluation has a limit of %d MiB",
			ESC_EVAL_BYTES_MAX / ESC_MIB);
}
