#include "core/lang/yaml/node.h"

#include "core/lang/value/number.h"

static const struct esc_node *keep(struct esc_arena *arena, struct esc_node node) {
	static const struct esc_node failed = { .kind = ESC_NULL };
	struct esc_node *kept = ESC_NEW(arena, struct esc_node, 1);
	if (!kept)
		return &failed;
	*kept = node;
	return kept;
}

const struct esc_node *esc_node_scalar(struct esc_arena *arena, enum esc_kind kind,
				       struct esc_str text) {
	return keep(arena, (struct esc_node){ .kind = kind, .text = text });
}

void esc_node_builder_add(struct esc_node_builder *builder, const struct esc_node *key,
			  const struct esc_node *value) {
	struct esc_node *child = ESC_NEW(builder->arena, struct esc_node, 1);
	if (!child)
		return;
	*child = *value;
	child->key = key;
	child->parent = child->next = NULL;
	child->index = (uint32_t)builder->node.count++;
	*(builder->last ? &builder->last->next : &builder->node.first) = child;
	builder->last = child;
}

const struct esc_node *esc_node_builder_finish(const struct esc_node_builder *builder) {
	return keep(builder->arena, builder->node);
}

const struct esc_node *esc_node_pair(struct esc_arena *arena, const char *key,
				     const struct esc_node *value) {
	struct esc_node_builder pair = { .arena = arena, .node = { .kind = ESC_OBJECT } };
	esc_node_builder_add(&pair, esc_node_scalar(arena, ESC_STRING, esc_str_of(key)), value);
	return esc_node_builder_finish(&pair);
}

const struct esc_node *esc_node_in_flow(struct esc_arena *arena, const struct esc_node *node) {
	struct esc_node copy = *node;
	copy.is_flow = true;
	return keep(arena, copy);
}

bool esc_node_eq(const struct esc_node *a, const struct esc_node *b) {
	if (!a || !b)
		return a == b;
	if (a->kind != b->kind || !esc_str_eq(a->text, b->text))
		return false;
	for (a = a->first, b = b->first; a && b; a = a->next, b = b->next)
		if (!esc_node_eq(a->key, b->key) || !esc_node_eq(a, b))
			return false;
	return a == b;
}

bool esc_node_is_call(const struct esc_node *node) {
	return node->kind == ESC_OBJECT && node->count == 1 &&
	       esc_str_starts_nocase(node->first->key->text, ESC_FUNCTION_PREFIX);
}

struct esc_str esc_node_spelling(const struct esc_node *node) {
	if (!node->is_respelled)
		return node->text;
	struct esc_str text = node->place.source->text;
	size_t begin = node->place.end.byte;
	/* Scans back from the end, to leave out an anchor. */
	while (begin > node->place.begin.byte && !esc_is_space(text.ptr[begin - 1]))
		begin--;
	return esc_str_slice(text, begin, node->place.end.byte);
}

static bool is_digits(struct esc_str text) {
	for (size_t i = 0; i < text.len; i++)
		if (!esc_is_digit(text.ptr[i]))
			return false;
	return text.len;
}

bool esc_node_is_exact_fraction(const struct esc_node *number) {
	struct esc_str typed = esc_node_spelling(number), whole, fraction;
	return esc_str_cut(esc_str_from(typed, esc_str_starts(typed, "-")), '.', &whole,
			   &fraction) &&
	       is_digits(whole) && is_digits(fraction) && (whole.len == 1 || whole.ptr[0] != '0') &&
	       fraction.ptr[fraction.len - 1] != '0' &&
	       esc_number_compare(typed, number->text) == 0;
}

bool esc_comment_may_be_text(struct esc_str rest) {
	size_t at = 0;
	while (at < rest.len && esc_is_one_of(rest.ptr[at], " \t"))
		at++;
	size_t mark = at;
	while (at < rest.len && rest.ptr[at] == '#')
		at++;
	return at > mark && at < rest.len && !esc_is_space(rest.ptr[at]);
}

bool esc_node_may_be_cut(const struct esc_node *node) {
	const struct esc_place *place = &node->place;
	return node->is_plain &&
	       esc_comment_may_be_text(esc_str_from(place->source->text, place->end.byte));
}

const struct esc_node *esc_node_entry_at(const struct esc_node *node,
					 const struct esc_place *place) {
	const struct esc_node *entry = node->first;
	while (entry && entry->place.end.byte <= place->begin.byte)
		entry = entry->next;
	return entry;
}
