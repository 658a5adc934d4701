#include "core/api/esc/shape.h"

#include "core/api/esc/emit.h"
#include "core/lang/parse/parse.h"
#include "core/lang/value/json.h"
#include "core/lang/yaml/node.h"

static void write_position(struct esc_buf *buf, const char *key, struct esc_position position) {
	esc_emit_begin(buf, key, '{');
	esc_emit_number(buf, "line", position.line);
	esc_emit_number(buf, "column", position.column);
	esc_emit_number(buf, "byte", position.byte);
	esc_buf_putc(buf, '}');
}

/* Clients know an environment as PROJECT/ENV, which is how an import is spelled already. */
static struct esc_str without_org(struct esc_str name) {
	struct esc_str org, rest;
	esc_str_cut(name, '/', &org, &rest);
	return esc_str_find(rest, ESC_STR("/")) < rest.len ? rest : name;
}

void esc_shape_range(struct esc_buf *buf, const char *key, const struct esc_place *place) {
	esc_emit_begin(buf, key, '{');
	esc_emit_str(buf, "environment", without_org(place->source->name));
	write_position(buf, "begin", place->begin);
	write_position(buf, "end", place->end);
	esc_buf_putc(buf, '}');
}

static void write_value(struct esc_buf *buf, const struct esc_value *value,
			const struct esc_place *outer);

static void write_children(struct esc_buf *buf, const char *key, const struct esc_value *container,
			   const struct esc_place *place) {
	bool is_object = container->kind == ESC_OBJECT;
	esc_emit_begin(buf, key, is_object ? '{' : '[');
	for (size_t i = 0; i < container->count && !buf->failed; i++) {
		if (is_object)
			esc_emit_name(buf, container->members[i].key);
		write_value(buf, esc_value_child(container, i), place);
	}
	esc_buf_putc(buf, is_object ? '}' : ']');
}

static void write_value(struct esc_buf *buf, const struct esc_value *value,
			const struct esc_place *outer) {
	const struct esc_place *place = esc_value_place(value, outer);
	esc_emit_begin(buf, NULL, '{');
	if (esc_value_is_container(value))
		write_children(buf, "value", value, place);
	else
		esc_json_write(esc_emit_key(buf, "value"),
			       value->kind == ESC_UNKNOWN ? &esc_null : value, 0);
	if (value->flags & ESC_SECRET)
		esc_emit_switch(buf, "secret", true);
	if (value->kind == ESC_UNKNOWN)
		esc_emit_switch(buf, "unknown", true);
	esc_emit_begin(buf, "trace", '{');
	esc_shape_range(buf, "def", place);
	esc_buf_puts(buf, "}}");
}

void esc_shape_value(struct esc_buf *buf, const struct esc_value *value, const char *name) {
	const struct esc_text source = { .name = esc_str_of(name) };
	const struct esc_place start = esc_text_start(&source);
	write_value(buf, value, &start);
}

void esc_shape_properties(struct esc_buf *buf, const struct esc_value *object, const char *name) {
	if (!object->count)
		return;
	esc_emit_begin(buf, "properties", '{');
	for (size_t i = 0; i < object->count && !buf->failed; i++) {
		esc_emit_name(buf, object->members[i].key);
		esc_shape_value(buf, object->members[i].value, name);
	}
	esc_buf_putc(buf, '}');
}

struct mirror {
	struct esc_buf *buf;
	struct esc_arena *arena;
	bool is_secret;
};

static void write_expr(struct mirror mirror, const char *key, const struct esc_node *node);

static void write_operands(struct mirror mirror, const char *key, const struct esc_node *node) {
	bool is_object = node->kind == ESC_OBJECT;
	esc_emit_begin(mirror.buf, key, is_object ? '{' : '[');
	for (const struct esc_node *child = node->first; child; child = child->next) {
		if (is_object)
			esc_emit_name(mirror.buf, child->key->text);
		write_expr(mirror, NULL, child);
	}
	esc_buf_putc(mirror.buf, is_object ? '}' : ']');
}

static void write_builtin(struct mirror mirror, const struct esc_node *argument) {
	mirror.is_secret |= esc_may_mark_secret(argument->key->text);
	esc_emit_begin(mirror.buf, "builtin", '{');
	esc_emit_str(mirror.buf, "name", argument->key->text);
	esc_shape_range(mirror.buf, "nameRange", &argument->key->place);
	esc_emit_switch(mirror.buf, "argSchema", true);
	write_expr(mirror, "arg", argument);
	esc_buf_putc(mirror.buf, '}');
}

/* A reference has only its range: the SDKs and the command line disagree on the rest. */
static void write_expr(struct mirror mirror, const char *key, const struct esc_node *node) {
	struct esc_str text;
	esc_emit_begin(mirror.buf, key, '{');
	esc_shape_range(mirror.buf, "range", &node->place);
	if (esc_node_is_call(node))
		write_builtin(mirror, node->first);
	else if (esc_node_is_collection(node))
		write_operands(mirror, node->kind == ESC_OBJECT ? "object" : "list", node);
	else if (node->kind == ESC_BOOL || node->kind == ESC_NUMBER)
		esc_buf_add(esc_emit_key(mirror.buf, "literal"), node->text);
	else if (!mirror.is_secret && esc_constant_string(mirror.arena, node, &text))
		esc_emit_str(mirror.buf, "literal", text);
	esc_buf_putc(mirror.buf, '}');
}

void esc_shape_exprs(struct esc_buf *buf, const struct esc_document *document,
		     struct esc_arena *arena) {
	const struct esc_node *values = document->values_node;
	if (values && values->kind == ESC_OBJECT && values->count)
		write_operands((struct mirror){ .buf = buf, .arena = arena }, "exprs", values);
}
