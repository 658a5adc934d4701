/* Finds the parts of a definition that no diagnostic may quote. */
#include "core/lang/parse/parse.h"

struct span_finder {
	struct esc_text *source;
	struct esc_arena *arena;
	size_t last_key; /* where the last key that was read starts */
};

size_t esc_secret_key_length(struct esc_str text) {
	size_t at = strlen("fn");
	if (!esc_str_starts_nocase(text, "fn"))
		return 0;
	while (at < text.len && esc_is_one_of(text.ptr[at], ":;."))
		at++;
	bool found = at > strlen("fn") && esc_str_starts_nocase(esc_str_from(text, at), "secret");
	return found ? at + strlen("secret") : 0;
}

/* If the text starts like a call that is, or may be meant for, fn::secret: the length of what is
 * safe to show of it. Otherwise 0. */
static size_t marker_length(struct esc_str text) {
	if (!text.len || (text.ptr[0] | 0x20) != 'f')
		return 0;
	size_t misspelt = esc_secret_key_length(text);
	if (misspelt || !esc_str_starts_nocase(text, "fn:"))
		return misspelt;
	struct esc_str stem = esc_function_stem(text);
	enum esc_function function = esc_function_named(stem);
	return function == ESC_FN_SECRET || function == ESC_FN_NAMED_COUNT ? stem.len : 0;
}

bool esc_may_mark_secret(struct esc_str key) {
	return marker_length(key) > 0;
}

/* The offset just past the first marker from `begin` on, or SIZE_MAX. */
static size_t find_marker(struct esc_str text, size_t begin) {
	for (size_t at = begin; at + 2 < text.len; at++) {
		const char *colon = memchr(text.ptr + at + 2, ':', text.len - at - 2);
		if (!colon)
			break;
		at = (size_t)(colon - text.ptr) - 2;
		size_t len = marker_length(esc_str_from(text, at));
		if (len)
			return at + len;
	}
	return SIZE_MAX;
}

static void hide(struct span_finder *span_finder, size_t begin, size_t end) {
	esc_text_hide(span_finder->source, span_finder->arena,
		      (struct esc_span){ .begin = begin, .end = end });
}

static void hide_in_tree(struct span_finder *span_finder, const struct esc_node *node) {
	for (const struct esc_node *child = node->first; child; child = child->next) {
		const struct esc_node *key = child->key;
		if (key) {
			span_finder->last_key = key->place.begin.byte;
			hide_in_tree(span_finder, key);
		}
		/* A secret that was not quoted may have turned into further keys: hide them too. */
		size_t shown = key ? marker_length(key->text) : 0;
		if (shown)
			hide(span_finder, key->place.begin.byte + shown, node->place.end.byte);
		hide_in_tree(span_finder, child);
	}
	/* A tag such as !secret marks a secret in other programs' files. */
	if (node->has_unknown_tag)
		hide(span_finder, node->place.begin.byte, node->place.end.byte);
	size_t shown = node->kind == ESC_STRING ? marker_length(node->text) : 0;
	if (shown)
		hide(span_finder, node->place.begin.byte + shown, node->place.end.byte);
}

/* Hides the text after a syntax error, where a secret's end is unknown unless a key followed it. */
static void hide_unread(struct span_finder *span_finder) {
	const struct esc_text *source = span_finder->source;
	size_t begin = find_marker(source->text, span_finder->last_key);
	if (source->hidden_count) {
		struct esc_span last = source->hidden[source->hidden_count - 1];
		if (last.end >= span_finder->last_key)
			begin = ESC_MIN(begin, last.begin);
	}
	/* Text in a wide encoding spells its markers with NULs between the letters. */
	size_t nul = esc_str_find(source->text, ESC_STR("\0"));
	begin = ESC_MIN(begin, nul);
	if (begin < source->text.len)
		hide(span_finder, begin, source->text.len);
}

void esc_find_secret_spans(struct esc_text *source, struct esc_arena *arena,
			   const struct esc_yaml *yaml) {
	struct span_finder span_finder = { .source = source, .arena = arena };
	for (const struct esc_node *root = yaml->documents; root; root = root->next)
		hide_in_tree(&span_finder, root);
	if (!yaml->is_whole)
		hide_unread(&span_finder);
	/* Comments, and strings that were meant as calls, can hold secrets that the tree does not
	 * show. */
	for (size_t at = 0; (at = find_marker(source->text, at)) != SIZE_MAX;)
		hide(&span_finder, at, at);
}
