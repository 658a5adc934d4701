/* The codec of an evaluation's result. It is a list of nodes, each after its children, with the
 * root last. So a shared value is sent once, no value can contain itself, and reading needs no
 * recursion.
 *
 * The reader parses the whole reply first, at about a hundred bytes for each JSON value. To keep
 * that small, a plain string is its own node, and the places of all nodes share one string. */
#include "core/base/limits.h"
#include "core/base/map.h"
#include "core/lang/value/json.h"
#include "core/lang/value/unknown.h"
#include "core/service/txn/shapes.h"

enum {
	SHARED_WEIGHT_MIN = 256, /* a lighter value costs less to repeat than to look up */
	/* A place is the number of its source, then a line, column and byte for each end. */
	PLACE_NUMBERS = 7,
};

/* Nodes are numbered from 1. */
struct edge {
	struct esc_str key;
	size_t node;
};

struct node {
	enum esc_kind kind;
	bool is_secret, has_secret_keys, holds_secret, is_foreign, lacks_previous;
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

static bool is_plain_string(const struct node *node) {
	return node->kind == ESC_STRING && !node->is_secret && !node->has_secret_keys &&
	       !node->holds_secret && !node->is_foreign && !node->lacks_previous;
}

static void code_node(struct esc_codec *list, struct node *node) {
	static const char *const kinds[] = {
		[ESC_NULL] = "null",       [ESC_BOOL] = "boolean",
		[ESC_NUMBER] = "number",   [ESC_STRING] = "string",
		[ESC_ARRAY] = "array",     [ESC_OBJECT] = "object",
		[ESC_UNKNOWN] = "unknown", NULL,
	};
	if (esc_codec_has_bytes(list, NULL, is_plain_string(node))) {
		node->kind = ESC_STRING;
		esc_code_bytes(list, NULL, &node->text);
		return;
	}
	ESC_CODEC_GROUP(codec, list, list->key);
	node->kind = esc_code_choice(&codec, "kind", node->kind, kinds);
	esc_code_flag(&codec, "secret", &node->is_secret);
	esc_code_flag(&codec, "secret_keys", &node->has_secret_keys);
	esc_code_flag(&codec, "lacks_previous", &node->lacks_previous);
	esc_code_flag(&codec, "foreign", &node->is_foreign);
	esc_code_flag(&codec, "holds_secret", &node->holds_secret);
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
	struct esc_buf places;
	struct esc_names sources;
};

struct sent {
	uintptr_t address;
	size_t node;
};

static struct esc_str key_of(const struct sent *sent) {
	return (struct esc_str){ (const char *)&sent->address, sizeof(sent->address) };
}

/* Sources are numbered from 1. Only their names are sent: a consumer may not see their text. */
static void write_place(struct writer *writer, const struct esc_place *place) {
	if (!place) {
		esc_buf_puts(&writer->places, "0,");
		return;
	}
	struct esc_names *sources = &writer->sources;
	struct esc_str name = place->source ? place->source->name : ESC_STR("");
	if (!sources->count || !esc_str_eq(sources->items[sources->count - 1], name))
		ESC_APPEND(&writer->scratch, sources->items, sources->count, name);
	esc_buf_printf(&writer->places, "%zu %u %u %u %u %u %u,", sources->count, place->begin.line,
		       place->begin.column, place->begin.byte, place->end.line, place->end.column,
		       place->end.byte);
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
	bool is_heavy = value->weight >= SHARED_WEIGHT_MIN;
	struct sent *sent = is_heavy ? esc_map_get(&writer->sent, key_of(&wanted)) : NULL;
	if (sent)
		return sent->node;

	struct node node = { .kind = value->kind, .is_secret = value->flags & ESC_SECRET };
	node.has_secret_keys = value->flags & ESC_SECRET_KEYS;
	node.lacks_previous = value->flags & ESC_LACKS_PREVIOUS;
	node.is_foreign = value->flags & ESC_FOREIGN;
	node.holds_secret = !node.is_secret && value->flags & ESC_HOLDS_SECRET;
	if (esc_value_is_container(value))
		write_children(writer, value, &node);
	else if (value->kind == ESC_UNKNOWN)
		node.types = value->unknown->types;
	else
		node.text = value->text;
	code_node(writer->list, &node);
	write_place(writer, value->place);

	wanted.node = ++writer->count;
	if (is_heavy && (sent = ESC_NEW(&writer->scratch, struct sent, 1))) {
		*sent = wanted;
		writer->scratch.exhausted |= esc_map_put(&writer->sent, key_of(sent), sent) < 0;
	}
	return wanted.node;
}

static void write_values(struct esc_codec *outer, const char *key, const struct esc_value *root) {
	struct esc_codec list = esc_codec_open(outer, key, true);
	struct writer writer = { .list = &list };
	write_value(&writer, root);
	esc_codec_close(&list);
	ESC_CODE_LIST(outer, "sources", writer.sources.items, writer.sources.count, esc_code_bytes);
	esc_code_buffer(outer, "places", &writer.places);
	outer->message->out->failed |= writer.scratch.exhausted || writer.places.failed;
	esc_buf_done(&writer.places);
	esc_map_done(&writer.sent);
	esc_arena_done(&writer.scratch);
}

struct reader {
	struct esc_codec *list;
	struct esc_arena *arena, *scratch;
	const void **values; /* those that the nodes so far have made */
	size_t count;
	struct esc_str places; /* of the nodes that are left */
	struct esc_text *sources;
	size_t source_count;
};

static bool require(const struct reader *reader, bool holds, const char *error) {
	return esc_codec_require(reader->list, holds, NULL, error);
}

static const struct esc_value *earlier(const struct reader *reader, size_t node) {
	bool is_known = node >= 1 && node <= reader->count;
	require(reader, is_known, "has a node that holds one which does not come before it");
	return is_known ? reader->values[node - 1] : &esc_null;
}

static void read_source(struct esc_codec *list, const char *key, struct esc_text *source) {
	source->text = ESC_STR("");
	esc_code_bytes(list, key, &source->name);
}

static const struct esc_place *read_place(struct reader *reader) {
	uint32_t numbers[PLACE_NUMBERS] = { 0 };
	struct esc_str text, number;
	esc_str_cut(reader->places, ',', &text, &reader->places);
	for (size_t i = 0; text.len && i < PLACE_NUMBERS; i++) {
		esc_str_cut(text, ' ', &number, &text);
		require(reader, esc_str_to_u32(number, &numbers[i]), "has a malformed place");
	}
	bool is_known = numbers[0] && numbers[0] <= reader->source_count;
	struct esc_place *place = is_known ? ESC_NEW(reader->arena, struct esc_place, 1) : NULL;
	if (!place)
		return NULL;
	const struct esc_text *source = &reader->sources[numbers[0] - 1];
	*place = (struct esc_place){
		.source = source->name.len ? source : NULL,
		.begin = { .line = numbers[1], .column = numbers[2], .byte = numbers[3] },
		.end = { .line = numbers[4], .column = numbers[5], .byte = numbers[6] },
	};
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

/* The text of a boolean or a number is later written into JSON unquoted. */
static bool is_well_spelled(const struct reader *reader, const struct node *node) {
	const struct esc_value *read;
	return esc_json_read(&(struct esc_value_builder){ .arena = reader->scratch }, node->text,
			     &read, &(struct esc_err){ 0 }) == 0 &&
	       read->kind == node->kind && read->text.len == node->text.len;
}

static const struct esc_value *make_value(struct reader *reader, const struct node *node) {
	const struct esc_value_builder builder = {
		.arena = reader->arena,
		.place = read_place(reader),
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

static const struct esc_value *read_values(struct esc_codec *outer, const char *key) {
	ESC_ARENA(scratch);
	ESC_CODEC_ROW(list, outer, key);
	struct reader reader = { .list = &list,
				 .arena = outer->message->arena,
				 .scratch = &scratch,
				 .places = esc_code_word(outer, "places", ESC_STR("")) };
	ESC_CODE_LIST(outer, "sources", reader.sources, reader.source_count, read_source);
	const struct esc_value *value = &esc_null;
	while (esc_codec_has(&list, NULL, false)) {
		struct node node = { 0 };
		code_node(&list, &node);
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
	if (esc_codec_reads(outer))
		*root = read_values(outer, key);
	else
		write_values(outer, key, *root);
}
