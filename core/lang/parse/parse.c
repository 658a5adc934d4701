#include "core/lang/parse/parse.h"

#include <stdlib.h>

struct esc_expr esc_new_expr(struct esc_parser *parser, enum esc_expr_kind kind,
			     const struct esc_node *node) {
	return (struct esc_expr){ .kind = kind,
				  .id = (uint32_t)parser->document->expr_count++,
				  .place = &node->place };
}

struct esc_expr esc_new_literal(struct esc_parser *parser, const struct esc_node *node,
				const struct esc_value *value) {
	struct esc_expr expr = esc_new_expr(parser, ESC_EXPR_LITERAL, node);
	expr.value = value;
	return expr;
}

static struct esc_expr new_scalar(struct esc_parser *parser, const struct esc_node *node,
				  struct esc_str text) {
	const struct esc_value_builder builder = { .arena = parser->arena, .place = &node->place };
	return esc_new_literal(parser, node, esc_make_scalar(&builder, node->kind, text));
}

static bool dollar_then(struct esc_str text, size_t at, char next) {
	return text.ptr[at] == '$' && at + 1 < text.len && text.ptr[at + 1] == next;
}

struct esc_str esc_take_text(struct esc_arena *arena, struct esc_str *text) {
	size_t end = 0, pairs = 0;
	for (; end < text->len && !dollar_then(*text, end, '{'); end++) {
		if (dollar_then(*text, end, '$')) {
			pairs++;
			end++;
		}
	}
	struct esc_str taken = esc_str_slice(*text, 0, end);
	*text = esc_str_from(*text, end);
	char *copy = pairs ? esc_arena_chars(arena, end - pairs) : NULL;
	if (!copy)
		return taken;
	for (size_t from = 0, to = 0; from < end; from += 1 + dollar_then(taken, from, '$'))
		copy[to++] = taken.ptr[from];
	return (struct esc_str){ copy, end - pairs };
}

bool esc_constant_string(struct esc_arena *arena, const struct esc_node *node,
			 struct esc_str *ret) {
	if (node->kind != ESC_STRING)
		return false;
	struct esc_str rest = node->text, text = esc_take_text(arena, &rest);
	if (rest.len)
		return false;
	*ret = text;
	return true;
}

static void add_mention(struct esc_parser *parser, const struct esc_expr *reference) {
	struct esc_document *document = parser->document;
	struct esc_str name;
	if (esc_path_environment(parser->arena, reference->path, &name))
		ESC_APPEND(parser->arena, document->mentions, document->mention_count,
			   (struct esc_import){ .name = name, .place = reference->place });
}

/* Takes a reference, or the text before one. False after an error. */
static bool take_part(struct esc_parser *parser, const struct esc_node *node, struct esc_str *text,
		      struct esc_expr *ret) {
	if (!esc_str_starts(*text, "${")) {
		*ret = new_scalar(parser, node, esc_take_text(parser->arena, text));
		return true;
	}
	*text = esc_str_from(*text, strlen("${"));
	*ret = esc_new_expr(parser, ESC_EXPR_REFERENCE, node);
	const char *problem = esc_path_parse_reference(parser->arena, text, &ret->path);
	if (problem)
		esc_reject(parser, node, "invalid reference: %s (for the text ${, write $${)",
			   problem);
	else
		add_mention(parser, ret);
	return !problem;
}

static struct esc_expr parse_string(struct esc_parser *parser, const struct esc_node *node) {
	struct esc_str text = node->text;
	struct esc_expr part, *parts = NULL;
	for (size_t count = 0; take_part(parser, node, &text, &part);) {
		if (!text.len && !count)
			return part;
		ESC_APPEND(parser->arena, parts, count, part);
		if (parser->arena->exhausted)
			break;
		if (!text.len) {
			struct esc_expr call = esc_new_expr(parser, ESC_EXPR_CALL, node);
			call.function = ESC_FN_INTERPOLATE;
			call.operands = parts;
			call.count = count;
			return call;
		}
	}
	return esc_new_literal(parser, node, &esc_failed);
}

static struct esc_expr parse_array(struct esc_parser *parser, const struct esc_node *node) {
	struct esc_expr array = esc_new_expr(parser, ESC_EXPR_ARRAY, node);
	struct esc_expr *items = ESC_NEW(parser->arena, struct esc_expr, node->count);
	for (const struct esc_node *item = node->first; items && item; item = item->next)
		items[array.count++] = esc_parse_expr(parser, item);
	array.operands = items;
	return array;
}

struct entry {
	struct esc_str key;
	const struct esc_node *value;
};

static int compare_entries(const void *left, const void *right) {
	const struct entry *a = left, *b = right;
	int order = esc_str_cmp(a->key, b->key);
	return order ? order : a->value->index < b->value->index ? -1 : 1;
}

static void sort_entries(struct entry *entries, size_t count) {
	size_t sorted = 1;
	while (sorted < count && compare_entries(&entries[sorted - 1], &entries[sorted]) < 0)
		sorted++;
	if (sorted < count)
		qsort(entries, count, sizeof(*entries), compare_entries);
}

typedef bool key_reader(struct esc_parser *parser, const struct esc_node *key, struct esc_str *ret);

static bool read_top_key(struct esc_parser *parser, const struct esc_node *key,
			 struct esc_str *ret) {
	*ret = key->text;
	if (esc_str_starts(*ret, ESC_FUNCTION_PREFIX))
		esc_reject(parser, key, "a function call cannot stand directly under values");
	else if (esc_str_is(*ret, ESC_IMPORTS) || esc_str_is(*ret, ESC_CONTEXT) ||
		 esc_str_is(*ret, ESC_ENVIRONMENTS))
		esc_reject(parser, key, "reserved key %s", ESC_QUOTE(*ret));
	else
		return true;
	return false;
}

static bool read_inner_key(struct esc_parser *parser, const struct esc_node *key,
			   struct esc_str *ret) {
	bool constant = esc_constant_string(parser->arena, key, ret);
	if (!constant)
		esc_reject(parser, key, "a key cannot hold a reference");
	return constant;
}

static struct esc_expr parse_object(struct esc_parser *parser, const struct esc_node *node,
				    key_reader *read_key) {
	struct esc_expr object = esc_new_expr(parser, ESC_EXPR_OBJECT, node);
	struct entry *entries = ESC_NEW(parser->arena, struct entry, node->count);
	struct esc_str *keys = ESC_NEW(parser->arena, struct esc_str, node->count);
	struct esc_expr *values = ESC_NEW(parser->arena, struct esc_expr, node->count);
	if (!entries || !keys || !values)
		return object;

	size_t count = 0;
	for (const struct esc_node *value = node->first; value; value = value->next)
		if (value->key->kind == ESC_STRING &&
		    read_key(parser, value->key, &entries[count].key))
			entries[count++].value = value;
	sort_entries(entries, count);

	for (size_t i = 0, first = 0; i < count; i++) {
		if (i && esc_str_eq(entries[i].key, entries[first].key)) {
			esc_reject(parser, entries[i].value->key,
				   "duplicate key %s; the first is on line %u",
				   ESC_QUOTE(entries[i].key),
				   entries[first].value->key->place.begin.line);
			continue;
		}
		first = i;
		keys[object.count] = entries[i].key;
		values[object.count++] = esc_parse_expr(parser, entries[i].value);
	}
	object.keys = keys;
	object.operands = values;
	return object;
}

static struct esc_expr parse_mapping(struct esc_parser *parser, const struct esc_node *node) {
	if (esc_node_is_call(node))
		return esc_parse_call(parser, node);
	for (const struct esc_node *value = node->first; value; value = value->next) {
		if (esc_str_starts(value->key->text, ESC_FUNCTION_PREFIX)) {
			esc_reject(parser, node,
				   "a function must be the only key of its mapping: %s is not",
				   ESC_QUOTE(esc_function_stem(value->key->text)));
			return esc_new_literal(parser, node, &esc_failed);
		}
	}
	return parse_object(parser, node, read_inner_key);
}

struct esc_expr esc_parse_expr(struct esc_parser *parser, const struct esc_node *node) {
	switch (node->kind) {
	case ESC_STRING:
		return parse_string(parser, node);
	case ESC_ARRAY:
		return parse_array(parser, node);
	case ESC_OBJECT:
		return parse_mapping(parser, node);
	case ESC_UNKNOWN:
		return esc_new_literal(parser, node, &esc_failed);
	default:
		return new_scalar(parser, node, node->text);
	}
}

struct esc_expr esc_parse_values(struct esc_parser *parser, const struct esc_node *mapping) {
	return parse_object(parser, mapping, read_top_key);
}
