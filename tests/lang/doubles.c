#include "tests/lang/doubles.h"

#define JSON(...) #__VA_ARGS__

/* clang-format off */
static const char every_keyword[] = JSON(
	{"type": "object", "$defs": {"record":
	{"type": "object", "properties": {"baz": {"const": "qux"}}, "required": ["baz"]}},
	"properties": {
	"null": {"type": "null"},
	"boolean": {"type": "boolean"},
	"number": {"type": "number"},
	"string": {"type": "string"},
	"array": {"type": "array"},
	"map": {"type": "object"},
	"always": true,
	"never": false,
	"true": {"const": true},
	"false": {"const": false},
	"pi": {"const": 3.14},
	"hello": {"const": "hello"},
	"const-array": {"const": ["hello", 42]},
	"const-object": {"const": {"hello": "world"}},
	"enum": {"type": "string", "enum": ["foo", "bar"]},
	"tuple": {"type": "array", "prefixItems": [{"const": "hello"}, {"const": "world"}],
		"items": false},
	"double": {"type": "array", "prefixItems": [{"type": "string"}, {"type": "number"}],
		"items": false},
	"triple": {"type": "array", "prefixItems": [{"type": "string"}, {"type": "number"},
		{"type": "boolean"}], "items": false},
	"record": {"type": "object", "properties": {"foo": {"type": "string"}}, "required":
		["foo"]},
	"ref": {"$ref": "#/$defs/record"},
	"anyOf": {"anyOf": [{"type": "string"}, {"type": "number"}]},
	"oneOf": {"oneOf": [{"type": "string"}, {"type": "number"}]},
	"dependentReq": {"type": "object", "properties": {"foo": {"type": "string"}, "bar":
		{"type": "number"}}, "dependentRequired": {"foo": ["bar"]}},
	"multiple": {"type": "number", "multipleOf": 2},
	"minimum": {"type": "number", "minimum": 1},
	"exclusiveMinimum": {"type": "number", "exclusiveMinimum": 1},
	"maximum": {"type": "number", "maximum": 1},
	"exclusiveMaximum": {"type": "number", "exclusiveMaximum": 1},
	"minLength": {"type": "string", "minLength": 1},
	"maxLength": {"type": "string", "maxLength": 1},
	"minProperties": {"type": "object", "minProperties": 1},
	"maxProperties": {"type": "object", "maxProperties": 1},
	"minItems": {"type": "array", "minItems": 3},
	"maxItems": {"type": "array", "maxItems": 2},
	"pattern": {"type": "string", "pattern": "^foo[0-9]+$"}}});

static const char error_inputs[] = JSON(
	{"type": "object", "properties": {"why": {"type": "string"}}, "required": ["why"]});

static const char swap_state[] = JSON(
	{"type": "object", "required": ["a", "b"],
	 "properties": {"a": {"type": "string"}, "b": {"type": "string"}}});

static const char echo_inputs[] = JSON(
	{"type": "object", "properties": {"next": {"type": "string"}},
	 "required": ["next"], "rotateOnly": ["next"]});

static const char echo_state[] = JSON(
	{"type": "object", "required": ["current"],
	 "properties": {"current": {"type": "string"}, "previous": {"type": "string"}}});

static const char keep_inputs[] = JSON(
	{"properties": {"login": {"rotateOnly": ["admin"]}}});
/* clang-format on */

/* The doubles have no use for the provider's own data, so they share one entry point. */
struct behaviour {
	const struct esc_value *(*open)(const struct esc_invocation *call,
					const struct esc_value_builder *maker);
	const struct esc_value *(*rotate)(const struct esc_invocation *call,
					  const struct esc_value_builder *maker);
};

static int run(struct esc_invocation *call, bool rotating, struct esc_err *err) {
	const struct behaviour *behaviour = call->provider->data;
	const struct esc_value_builder maker = { call->arena };
	call->value = (rotating ? behaviour->rotate : behaviour->open)(call, &maker);
	if (call->value)
		return 0;
	const struct esc_value *why = esc_value_member(call->inputs, ESC_STR("why"));
	struct esc_str message = why ? why->text : ESC_STR("refused");
	return esc_fail(err, -EIO, "%.*s", (int)message.len, message.ptr);
}

static int open(struct esc_invocation *call, struct esc_err *err) {
	return run(call, false, err);
}

static int rotate(struct esc_invocation *call, struct esc_err *err) {
	return run(call, true, err);
}

static const struct esc_value *give_inputs(const struct esc_invocation *call,
					   const struct esc_value_builder *maker) {
	return esc_make_copy(maker, call->inputs);
}

static const struct esc_value *give_secret_inputs(const struct esc_invocation *call,
						  const struct esc_value_builder *maker) {
	return esc_make_alias(&(struct esc_value_builder){ maker->arena, .flags = ESC_SECRET },
			      call->inputs);
}

static const struct esc_value *give_nothing(const struct esc_invocation *call,
					    const struct esc_value_builder *maker) {
	(void)call;
	(void)maker;
	return NULL;
}

static const struct esc_value *give_duration(const struct esc_invocation *call,
					     const struct esc_value_builder *maker) {
	(void)call;
	return esc_make_string(maker, ESC_STR("0s"));
}

static const struct esc_value *give_state(const struct esc_invocation *call,
					  const struct esc_value_builder *maker) {
	return esc_make_copy(maker,
			     call->state->kind == ESC_NULL ? &esc_empty_object : call->state);
}

static const struct esc_value *give_next(const struct esc_invocation *call,
					 const struct esc_value_builder *maker) {
	const struct esc_value *next = esc_value_member(call->inputs, ESC_STR("next"));
	return next ? esc_make_copy(maker, next) : NULL;
}

static const struct esc_value *state_member(const struct esc_invocation *call, const char *key) {
	const struct esc_value *member = esc_value_member(call->state, esc_str_of(key));
	return member ? member : &esc_null;
}

static const struct esc_value *rotate_swap(const struct esc_invocation *call,
					   const struct esc_value_builder *maker) {
	const struct esc_member state[] = {
		{ ESC_STR("a"), state_member(call, "b") },
		{ ESC_STR("b"), state_member(call, "a") },
	};
	return esc_make_object(maker, state, ESC_COUNT(state));
}

static const struct esc_value *open_echo(const struct esc_invocation *call,
					 const struct esc_value_builder *maker) {
	const struct esc_value *next = give_next(call, maker);
	if (next && next->kind != ESC_UNKNOWN &&
	    esc_value_compare(next, state_member(call, "current")) != 0)
		return NULL;
	return give_state(call, maker);
}

static const struct esc_value *rotate_echo(const struct esc_invocation *call,
					   const struct esc_value_builder *maker) {
	const struct esc_member state[] = {
		{ ESC_STR("current"), give_next(call, maker) },
		{ ESC_STR("previous"), state_member(call, "current") },
	};
	return esc_make_object(maker, state, ESC_COUNT(state));
}

const struct esc_provider double_providers[] = {
	{ "test", .open = open, .data = &(struct behaviour){ give_inputs } },
	{ "secret-wrapper", .open = open, .data = &(struct behaviour){ give_secret_inputs } },
	{ "error", error_inputs, .open = open, .data = &(struct behaviour){ give_nothing } },
	{ "bench", .open = open, .data = &(struct behaviour){ give_duration } },
	{ "schema", every_keyword, NULL, every_keyword, open,
	  .data = &(struct behaviour){ give_inputs } },
	{ "swap", NULL, swap_state, swap_state, open, rotate,
	  &(struct behaviour){ give_state, rotate_swap } },
	{ "echo", echo_inputs, echo_state, echo_state, open, rotate,
	  &(struct behaviour){ open_echo, rotate_echo } },
	/* Not in the corpus: its new state is its input `next`, and without one it fails. */
	{ "keep", keep_inputs, NULL, NULL, open, rotate,
	  &(struct behaviour){ give_state, give_next } },
};

const size_t double_provider_count = ESC_COUNT(double_providers);

static int flip(const struct esc_cipher *cipher, struct esc_arena *arena, struct esc_str bytes,
		struct esc_str *ret) {
	(void)cipher;
	char *flipped = esc_arena_chars(arena, bytes.len);
	if (!flipped)
		return -ENOMEM;
	for (size_t i = 0; i < bytes.len; i++)
		flipped[i] = (char)(bytes.ptr[i] ^ 0x80);
	*ret = (struct esc_str){ flipped, bytes.len };
	return 0;
}

const struct esc_cipher double_cipher = { flip, flip };
