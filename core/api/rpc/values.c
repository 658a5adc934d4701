/* A result travels as a list of nodes, each after those that it holds, with the root last. So what
 * is shared is sent once, nothing can hold itself, and the reader needs no recursion. */
#include "core/api/rpc/shapes.h"
#include "core/base/limits.h"
#include "core/base/map.h"
#include "core/lang/value/json.h"
#include "core/lang/value/unknown.h"

enum {
	WORTH_SHARING = 256 /* a weight; anything lighter costs less to repeat than to remember */
};

/* Nodes are numbered from 1. */
struct edge {
	struct esc_str key;
	size_t node;
};

/* Of a place, only the name of its source: its text is not for a consumer to see. */
struct node {
	enum esc_kind kind;
	bool is_secret, has_secret_keys, holds_secret, is_foreign, lacks_previous;
	bool has_place;
	struct esc_str source;
	struct esc_position begin, end;
	struct esc_str text;
	struct edge *edges;
	size_t count, rest;
	unsigned types;
};

static void code_item(struct esc_codec *codec, const char *key, struct edge *edge) {
	ESC_CODE_NUMBER(codec, key, edge->node, SIZE_MAX);
}

static void code_member(struct esc_codec *outer, const char *key, struct edge *edge) {
	ESC_CODEC_ROW(pair, outer, key);
	esc_code_bytes(&pair, key, &edge->key);
	code_item(&pair, key, edge);
}

static void code_position(struct esc_codec *row, const char *key, struct esc_position *position) {
	ESC_CODE_NUMBER(row, key, position->line, UINT32_MAX);
	ESC_CODE_NUMBER(row, key, position->column, UINT32_MAX);
	ESC_CODE_NUMBER(row, key, position->byte, UINT32_MAX);
}

static void code_place(struct esc_codec *outer, const char *key, struct node *node) {
	ESC_CODEC_ROW(row, outer, key);
	node->source = esc_code_word(&row, key, node->source);
	code_position(&row, key, &node->begin);
	code_position(&row, key, &node->end);
}

static void code_node(struct esc_codec *list, struct node *node) {
	static const char *const kinds[] = {
		[ESC_NULL] = "null",       [ESC_BOOL] = "boolean",
		[ESC_NUMBER] = "number",   [ESC_STRING] = "string",
		[ESC_ARRAY] = "array",     [ESC_OBJECT] = "object",
		[ESC_UNKNOWN] = "unknown", NULL,
	};
	ESC_CODEC_GROUP(codec, list, list->key);
	node->kind = esc_code_choice(&codec, "kind", node->kind, kinds);
	esc_code_flag(&codec, "secret", &node->is_secret);
	esc_code_flag(&codec, "secret_keys", &node->has_secret_keys);
	esc_code_flag(&codec, "lacks_previous", &node->lacks_previous);
	esc_code_flag(&codec, "foreign", &node->is_foreign);
	esc_code_flag(&codec, "holds_secret", &node->holds_secret);
	node->has_place = esc_codec_has(&codec, "place", node->has_place);
	if (node->has_place)
		code_place(&codec, "place", node);
	if (node->kind == ESC_ARRAY) {
		ESC_CODE_LIST(&codec, "items", node->edges, node->count, code_item);
	} else if (node->kind == ESC_OBJECT) {
		if (esc_codec_has(&codec, "rest", node->rest))
			ESC_CODE_NUMBER(&codec, "rest", node->rest, SIZE_MAX);
		ESC_CODE_LIST(&codec, "members", node->edges, node->count, code_member);
	} else if (node->kind == ESC_UNKNOWN) {
		ESC_CODE_NUMBER(&codec, "types", node->types, ESC_ANY_TYPE);
	} else if (node->kind != ESC_NULL) {
		esc_code_bytes(&codec, "text", &node->text);
	}
}

struct writer {
	struct esc_codec *list;
	struct esc_arena scratch;
	struct esc_map sent; /* of struct sent, by the address of the value */
	size_t count;
};

struct sent {
	uintptr_t address;
	size_t node;
};

static struct esc_str key_of(const struct sent *sent) {
	return (struct esc_str){ (const char *)&sent->address, sizeof(sent->address) };
}

static size_t write_value(struct writer *writer, const struct esc_value *value);

static void write_children(struct writer *writer, const struct esc_value *value,
			   struct node *node) {
	node->edges = ESC_NEW(&writer->scratch, struct edge, value->count);
	for (; node->edges && node->count < value->count; node->count++) {
		struct edge *edge = &node->edges[node->count];
		edge->node = write_value(writer, esc_value_child(value, node->count));
		if (value->kind == ESC_OBJECT)
			edge->key = value->members[node->count].key;
	}
	if (value->kind == ESC_OBJECT && value->rest)
		node->rest = write_value(writer, value->rest);
}

static size_t write_value(struct writer *writer, const struct esc_value *value) {
	struct sent wanted = { .address = (uintptr_t)value };
	bool is_heavy = value->weight >= WORTH_SHARING;
	struct sent *sent = is_heavy ? esc_map_get(&writer->sent, key_of(&wanted)) : NULL;
	if (sent)
		return sent->node;

	struct node node = { .kind = value->kind, .is_secret = value->flags & ESC_SECRET };
	node.has_secret_keys = value->flags & ESC_SECRET_KEYS;
	node.lacks_previous = value->flags & ESC_LACKS_PREVIOUS;
	node.is_foreign = value->flags & ESC_FOREIGN;
	node.holds_secret = !node.is_secret && value->flags & ESC_HOLDS_SECRET;
	if (value->place) {
		node.has_place = true;
		node.source = value->place->source ? value->place->source->name : ESC_STR("");
		node.begin = value->place->begin;
		node.end = value->place->end;
	}
	if (esc_value_is_container(value))
		write_children(writer, value, &node);
	else if (value->kind == ESC_UNKNOWN)
		node.types = value->unknown->types;
	else
		node.text = value->text;
	code_node(writer->list, &node);

	wanted.node = ++writer->count;
	if (is_heavy && (sent = ESC_NEW(&writer->scratch, struct sent, 1))) {
		*sent = wanted;
		writer->scratch.exhausted |= esc_map_put(&writer->sent, key_of(sent), sent) < 0;
	}
	return wanted.node;
}

static void write_values(struct esc_codec *list, const struct esc_value *root) {
	struct writer writer = { .list = list };
	write_value(&writer, root);
	list->message->out->failed |= writer.scratch.exhausted;
	esc_map_done(&writer.sent);
	esc_arena_done(&writer.scratch);
}

struct reader {
	struct esc_codec *list;
	struct esc_arena *arena, *scratch;
	const void **values; /* those that the nodes so far have made */
	size_t count;
	struct esc_text *source; /* the last one, which the next node is likely to share */
};

static bool require(const struct reader *reader, bool holds, const char *error) {
	return esc_codec_require(reader->list, holds, NULL, error);
}

static const struct esc_value *earlier(const struct reader *reader, size_t node) {
	bool is_known = node >= 1 && node <= reader->count;
	require(reader, is_known, "has a node that holds one which does not come before it");
	return is_known ? reader->values[node - 1] : &esc_null;
}

static const struct esc_place *make_place(struct reader *reader, const struct node *node) {
	bool has_source = node->source.len;
	if (has_source && !(reader->source && esc_str_eq(reader->source->name, node->source))) {
		reader->source = ESC_NEW(reader->arena, struct esc_text, 1);
		if (reader->source)
			*reader->source = (struct esc_text){ .name = esc_arena_copy(reader->arena,
										    node->source),
							     .text = ESC_STR("") };
	}
	struct esc_place *place = ESC_NEW(reader->arena, struct esc_place, 1);
	if (place)
		*place = (struct esc_place){ .source = has_source ? reader->source : NULL,
					     .begin = node->begin,
					     .end = node->end };
	return place;
}

static const struct esc_value *make_array(const struct reader *reader,
					  const struct esc_value_builder *builder,
					  const struct node *node) {
	const struct esc_value **items =
		ESC_NEW(reader->arena, const struct esc_value *, node->count);
	for (size_t i = 0; items && i < node->count; i++)
		items[i] = earlier(reader, node->edges[i].node);
	return esc_make_array(builder, items, node->count);
}

static const struct esc_value *make_object(const struct reader *reader,
					   const struct esc_value_builder *builder,
					   const struct node *node) {
	struct esc_member *members = ESC_NEW(reader->arena, struct esc_member, node->count);
	for (size_t i = 0; members && i < node->count; i++) {
		members[i] = (struct esc_member){ node->edges[i].key,
						  earlier(reader, node->edges[i].node) };
		require(reader, !i || esc_str_cmp(members[i - 1].key, members[i].key) < 0,
			"has keys out of order");
	}
	const struct esc_value *rest = node->rest ? earlier(reader, node->rest) : NULL;
	require(reader, !rest || rest->kind == ESC_UNKNOWN, "has a rest that is not unknown");
	return esc_make_sorted_object(builder, members, node->count, rest);
}

/* The text of a boolean or a number goes into JSON as it is. */
static bool is_well_spelled(const struct reader *reader, const struct node *node) {
	const struct esc_value *read;
	return esc_json_read(&(struct esc_value_builder){ .arena = reader->scratch }, node->text,
			     &read, &(struct esc_err){ 0 }) == 0 &&
	       read->kind == node->kind && read->text.len == node->text.len;
}

static const struct esc_value *make_value(struct reader *reader, const struct node *node) {
	const struct esc_value_builder builder = {
		.arena = reader->arena,
		.place = node->has_place ? make_place(reader, node) : NULL,
		.flags = (node->is_secret ? ESC_SECRET : 0) |
			 (node->has_secret_keys ? ESC_SECRET_KEYS : 0) |
			 (node->is_foreign ? ESC_FOREIGN : 0) |
			 (node->lacks_previous ? ESC_LACKS_PREVIOUS : 0) |
			 (node->holds_secret ? ESC_HOLDS_SECRET : 0)
	};
	if (node->kind == ESC_ARRAY)
		return make_array(reader, &builder, node);
	if (node->kind == ESC_OBJECT)
		return make_object(reader, &builder, node);
	if (node->kind == ESC_UNKNOWN)
		return esc_make_unknown(&builder, (struct esc_unknown){ .types = node->types });
	if (node->kind == ESC_NULL)
		return esc_make_alias(&builder, &esc_null);
	require(reader, node->kind == ESC_STRING || is_well_spelled(reader, node),
		"has a number or a boolean that is none");
	return esc_make_scalar(&builder, node->kind, node->text);
}

static const struct esc_value *read_values(struct esc_codec *list) {
	ESC_ARENA(scratch);
	struct reader reader = { .list = list, .arena = list->message->arena, .scratch = &scratch };
	const struct esc_value *value = &esc_null;
	while (esc_codec_has(list, NULL, false)) {
		struct node node = { 0 };
		code_node(list, &node);
		value = make_value(&reader, &node);
		ESC_APPEND(&scratch, reader.values, reader.count, value);
		reader.arena->exhausted |= scratch.exhausted;
		require(&reader,
			value->depth <= ESC_VALUE_DEPTH_MAX && value->weight <= ESC_EVAL_BYTES_MAX,
			"is deeper or larger than a result may be");
	}
	require(&reader, value->kind == ESC_OBJECT, "does not end with an object");
	return value;
}

void esc_code_values(struct esc_codec *outer, const char *key, const struct esc_value **root) {
	ESC_CODEC_ROW(list, outer, key);
	if (esc_codec_reads(&list))
		*root = read_values(&list);
	else
		write_values(&list, *root);
}
