#include "core/api/esc/shape.h"

#include <stdio.h>

#include "core/lang/parse/parse.h"
#include "core/model/user.h"

void esc_shape_time(struct esc_json_writer *out, const char *key, int64_t time,
		    enum esc_time_form form) {
	ESC_BUF(text);
	if (time)
		esc_buf_time(&text, time);
	if (text.len && form != ESC_TIME_RFC_3339) {
		text.data[strlen("2026-01-02")] = ' ';
		text.len -= strlen(form == ESC_TIME_SECONDS ? ".000000Z" : "000Z");
	}
	out->buf->failed |= text.failed;
	esc_out_str(out, key, esc_buf_str(&text));
}

void esc_shape_user(struct esc_json_writer *out, const char *role, uid_t uid) {
	static const char *const parts[] = { "Login", "Name" };
	struct esc_user_name name = esc_user_name(uid);
	for (size_t i = 0; i < ESC_COUNT(parts); i++) {
		char key[32];
		(void)snprintf(key, sizeof(key), "%s%s", role, parts[i]);
		esc_out_text(out, key, name.text);
	}
}

void esc_shape_edited(struct esc_json_writer *out, struct esc_author_stamp mark) {
	esc_shape_time(out, "created", mark.time, ESC_TIME_RFC_3339);
	esc_shape_time(out, "modified", mark.time, ESC_TIME_RFC_3339);
	esc_shape_user(out, "editor", mark.uid);
}

void esc_shape_environment(struct esc_json_writer *out, const struct esc_name *name) {
	struct esc_str project, own;
	esc_str_cut(esc_str_of(esc_name_from(name, ESC_PROJECT)), '/', &project, &own);
	esc_out_str(out, "project", project);
	esc_out_str(out, "name", own);
}

/* Clients know an environment as PROJECT/ENV, which is how an import is spelled already. */
static struct esc_str without_org(struct esc_str name) {
	struct esc_str org, rest;
	esc_str_cut(name, '/', &org, &rest);
	return esc_str_find(rest, ESC_STR("/")) < rest.len ? rest : name;
}

void esc_shape_range(struct esc_json_writer *out, const char *key, const struct esc_place *place) {
	esc_out_open(out, key, '{');
	esc_out_str(out, "environment", without_org(place->source->name));
	esc_out_span(out, place);
	esc_out_close(out, '}');
}

static void write_value(struct esc_json_writer *out, const struct esc_value *value,
			const struct esc_place *outer);

static void write_children(struct esc_json_writer *out, const char *key,
			   const struct esc_value *container, const struct esc_place *place) {
	bool is_object = container->kind == ESC_OBJECT;
	esc_out_open(out, key, is_object ? '{' : '[');
	for (size_t i = 0; i < container->count && !out->buf->failed; i++) {
		if (is_object)
			esc_out_key(out, container->members[i].key);
		write_value(out, esc_value_child(container, i), place);
	}
	esc_out_close(out, is_object ? '}' : ']');
}

static void write_value(struct esc_json_writer *out, const struct esc_value *value,
			const struct esc_place *outer) {
	const struct esc_place *place = esc_value_place(value, outer);
	esc_out_open(out, NULL, '{');
	if (esc_value_is_container(value))
		write_children(out, "value", value, place);
	else
		esc_out_value(out, "value", value->kind == ESC_UNKNOWN ? &esc_null : value);
	if (value->flags & ESC_SECRET)
		esc_out_bool(out, "secret", true);
	if (value->kind == ESC_UNKNOWN)
		esc_out_bool(out, "unknown", true);
	esc_out_open(out, "trace", '{');
	esc_shape_range(out, "def", place);
	esc_out_close(out, '}');
	esc_out_close(out, '}');
}

void esc_shape_value(struct esc_json_writer *out, const struct esc_value *value, const char *name) {
	const struct esc_text source = { .name = esc_str_of(name) };
	const struct esc_place start = esc_text_start(&source);
	write_value(out, value, &start);
}

void esc_shape_properties(struct esc_json_writer *out, const struct esc_value *object,
			  const char *name) {
	if (!object->count)
		return;
	esc_out_open(out, "properties", '{');
	for (size_t i = 0; i < object->count && !out->buf->failed; i++) {
		esc_out_key(out, object->members[i].key);
		esc_shape_value(out, object->members[i].value, name);
	}
	esc_out_close(out, '}');
}

struct writer {
	struct esc_json_writer *out;
	struct esc_arena *arena;
	bool is_secret;
};

static void write_expr(struct writer writer, const char *key, const struct esc_node *node);

static void write_operands(struct writer writer, const char *key, const struct esc_node *node) {
	bool is_object = node->kind == ESC_OBJECT;
	esc_out_open(writer.out, key, is_object ? '{' : '[');
	for (const struct esc_node *child = node->first; child; child = child->next) {
		if (is_object)
			esc_out_key(writer.out, child->key->text);
		write_expr(writer, NULL, child);
	}
	esc_out_close(writer.out, is_object ? '}' : ']');
}

static void write_builtin(struct writer writer, const struct esc_node *argument) {
	writer.is_secret |= esc_may_mark_secret(argument->key->text);
	esc_out_open(writer.out, "builtin", '{');
	esc_out_str(writer.out, "name", argument->key->text);
	esc_shape_range(writer.out, "nameRange", &argument->key->place);
	esc_out_bool(writer.out, "argSchema", true);
	write_expr(writer, "arg", argument);
	esc_out_close(writer.out, '}');
}

/* A reference has only its range: the SDKs and the command line disagree on the rest. */
static void write_expr(struct writer writer, const char *key, const struct esc_node *node) {
	struct esc_str text;
	esc_out_open(writer.out, key, '{');
	esc_shape_range(writer.out, "range", &node->place);
	if (esc_node_is_call(node))
		write_builtin(writer, node->first);
	else if (esc_node_is_collection(node))
		write_operands(writer, node->kind == ESC_OBJECT ? "object" : "list", node);
	else if (node->kind == ESC_BOOL || node->kind == ESC_NUMBER)
		esc_buf_add(esc_out_raw(writer.out, "literal"), node->text);
	else if (!writer.is_secret && esc_constant_string(writer.arena, node, &text))
		esc_out_str(writer.out, "literal", text);
	esc_out_close(writer.out, '}');
}

void esc_shape_exprs(struct esc_json_writer *out, const struct esc_document *document,
		     struct esc_arena *arena) {
	const struct esc_node *values = document->values_node;
	if (values && values->kind == ESC_OBJECT && values->count)
		write_operands((struct writer){ .out = out, .arena = arena }, "exprs", values);
}
