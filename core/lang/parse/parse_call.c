/* Parses the arguments of each fn:: function. */
#include "core/lang/parse/envelope.h"
#include "core/lang/parse/parse.h"

/* A call as it is written. */
struct call {
	struct esc_parser *parser;
	const struct esc_node *node, *argument;
	struct esc_str provider; /* from a key such as fn::open::NAME; otherwise ptr is NULL */
	struct esc_expr expr;
};

/* Fills in the operands, or reports an error and returns false. */
typedef bool argument_parser(struct call *call);

static bool set_operands(struct call *call, const struct esc_expr *first,
			 const struct esc_expr *second) {
	size_t count = second ? 2 : 1;
	struct esc_expr *operands = ESC_NEW(call->parser->arena, struct esc_expr, count);
	if (!operands)
		return false;
	operands[0] = *first;
	if (second)
		operands[1] = *second;
	call->expr.operands = operands;
	call->expr.count = count;
	return true;
}

static bool wrong_argument(const struct call *call, const char *expected) {
	esc_reject(call->parser, call->argument, "wrong argument: %s takes %s",
		   esc_function_name(call->expr.function), expected);
	return false;
}

static bool parse_any(struct call *call) {
	struct esc_expr operand = esc_parse_expr(call->parser, call->argument);
	return set_operands(call, &operand, NULL);
}

static bool parse_list(struct call *call) {
	if (call->argument->kind != ESC_ARRAY)
		return wrong_argument(call, "a list, written out in place");
	struct esc_expr list = esc_parse_expr(call->parser, call->argument);
	call->expr.operands = list.operands;
	call->expr.count = list.count;
	return true;
}

static bool parse_delimited(struct call *call) {
	if (call->argument->kind != ESC_ARRAY || call->argument->count != 2)
		return wrong_argument(call, call->expr.function == ESC_FN_JOIN
						    ? "a list of two: a delimiter and an array"
						    : "a list of two: a delimiter and a string");
	return parse_list(call);
}

static bool parse_named(struct call *call, const char *expected, struct esc_expr *ret) {
	*ret = esc_parse_expr(call->parser, call->argument);
	return ret->kind == ESC_EXPR_OBJECT || wrong_argument(call, expected);
}

static const struct esc_expr *require(const struct call *call, const struct esc_expr *arguments,
				      const char *key) {
	const struct esc_expr *member = esc_expr_member(arguments, esc_str_of(key));
	if (!member)
		esc_reject(call->parser, call->argument,
			   "missing argument: %s needs the key \"%s\"",
			   esc_function_name(call->expr.function), key);
	return member;
}

static bool parse_validate(struct call *call) {
	struct esc_expr arguments;
	if (!parse_named(call, "a mapping with a schema and a value", &arguments))
		return false;
	const struct esc_expr *schema = require(call, &arguments, "schema");
	const struct esc_expr *value = require(call, &arguments, "value");
	return schema && value && set_operands(call, schema, value);
}

static bool set_callee(struct call *call, const struct esc_expr *arguments, size_t site) {
	struct esc_callee *callee = ESC_NEW(call->parser->arena, struct esc_callee, 1);
	if (!callee)
		return false;
	*callee = (struct esc_callee){ call->provider, site };
	call->expr.callee = callee;
	if (call->provider.ptr)
		return true;
	if (!require(call, arguments, "provider"))
		return false;
	const struct esc_node *name = esc_node_member(call->argument, "provider");
	if (esc_constant_string(call->parser->arena, name, &callee->name))
		return true;
	esc_reject(call->parser, name, "a provider's name must be a string without references");
	return false;
}

static bool parse_open(struct call *call) {
	if (call->provider.ptr)
		return set_callee(call, NULL, 0) && parse_any(call);
	struct esc_expr arguments;
	if (!parse_named(call, "a mapping with a provider and inputs", &arguments))
		return false;
	const struct esc_expr *inputs = require(call, &arguments, "inputs");
	return set_callee(call, &arguments, 0) && inputs && set_operands(call, inputs, NULL);
}

static void write_path(struct esc_buf *buf, const struct esc_node *node) {
	if (!node->parent->parent) {
		esc_buf_puts(buf, ESC_VALUES); /* in whatever case it is written */
		return;
	}
	write_path(buf, node->parent);
	esc_step_write(buf, esc_node_step(node));
}

static size_t add_rotation_site(const struct call *call) {
	struct esc_parser *parser = call->parser;
	struct esc_document *document = parser->document;
	size_t index = document->rotation_site_count;
	if (parser->arena->exhausted)
		return index;
	esc_buf_clear(&parser->scratch);
	write_path(&parser->scratch, call->node);
	struct esc_rotation_site site = { esc_buf_to_arena(&parser->scratch, parser->arena),
					  call->argument };
	ESC_APPEND(parser->arena, document->rotation_sites, document->rotation_site_count, site);
	return index;
}

static bool parse_rotate(struct call *call) {
	struct esc_expr arguments;
	if (!parse_named(call, "a mapping with inputs and, once it has one, a state", &arguments))
		return false;
	const struct esc_expr *inputs = require(call, &arguments, "inputs");
	if (!set_callee(call, &arguments, add_rotation_site(call)) || !inputs)
		return false;

	const struct esc_node *written = esc_node_member(call->argument, ESC_STATE_KEY);
	if (!written || written->kind == ESC_NULL) {
		struct esc_expr none = esc_new_literal(call->parser, call->argument, &esc_null);
		return set_operands(call, inputs, &none);
	}
	const struct esc_expr *state = esc_expr_member(&arguments, ESC_STR(ESC_STATE_KEY));
	if (state && state->kind == ESC_EXPR_OBJECT)
		return set_operands(call, inputs, state);
	esc_reject(call->parser, written,
		   "a rotator's state must be a mapping, written out in place");
	return false;
}

bool esc_secret_read(struct esc_diagnostics *diagnostics, const struct esc_node *argument,
		     struct esc_secret *ret) {
	const struct esc_node *ciphertext =
		argument->count == 1 ? esc_node_member(argument, ESC_CIPHERTEXT_KEY) : NULL;
	*ret = (struct esc_secret){ .is_sealed = ciphertext };
	if (!esc_constant_string(diagnostics->arena, ciphertext ? ciphertext : argument,
				 &ret->bytes)) {
		if (argument->kind == ESC_STRING)
			esc_error(diagnostics, &argument->place,
				  "a secret cannot hold a reference (for the text ${, write $${)");
		else
			esc_error(diagnostics, &argument->place,
				  "a secret must be a string, or {ciphertext: STRING}; quote it");
		return false;
	}
	const char *problem =
		ciphertext ? esc_envelope_unwrap(diagnostics->arena, ret->bytes, &ret->bytes)
			   : NULL;
	if (problem)
		esc_error(diagnostics, &argument->parent->place, "invalid ciphertext: %s", problem);
	return !problem;
}

static bool parse_secret(struct call *call) {
	struct esc_parser *parser = call->parser;
	struct esc_secret secret;
	if (!esc_secret_read(parser->diagnostics, call->argument, &secret))
		return false;
	const struct esc_value_builder builder = { .arena = parser->arena,
						   .place = &call->node->place,
						   .flags = ESC_SECRET };
	struct esc_expr bytes =
		esc_new_literal(parser, call->node, esc_make_string(&builder, secret.bytes));
	if (secret.is_sealed)
		return set_operands(call, &bytes, NULL);
	call->expr = bytes;
	return true;
}

static const struct {
	const char *name;
	argument_parser *parse;
} functions[ESC_FN_NAMED_COUNT] = {
	[ESC_FN_CONCAT] = { "fn::concat", parse_list },
	[ESC_FN_FINAL] = { "fn::final", parse_any },
	[ESC_FN_FROM_BASE64] = { "fn::fromBase64", parse_any },
	[ESC_FN_FROM_JSON] = { "fn::fromJSON", parse_any },
	[ESC_FN_JOIN] = { "fn::join", parse_delimited },
	[ESC_FN_OPEN] = { "fn::open", parse_open },
	[ESC_FN_ROTATE] = { "fn::rotate", parse_rotate },
	[ESC_FN_SECRET] = { ESC_SECRET_KEY, parse_secret },
	[ESC_FN_SPLIT] = { "fn::split", parse_delimited },
	[ESC_FN_TO_BASE64] = { "fn::toBase64", parse_any },
	[ESC_FN_TO_JSON] = { "fn::toJSON", parse_any },
	[ESC_FN_TO_STRING] = { "fn::toString", parse_any },
	[ESC_FN_TO_YAML] = { "fn::toYAML", parse_any },
	[ESC_FN_URL_ENCODE] = { "fn::urlEncode", parse_any },
	[ESC_FN_VALIDATE] = { "fn::validate", parse_validate },
};

const char *esc_function_name(enum esc_function function) {
	return function < ESC_FN_NAMED_COUNT ? functions[function].name : "interpolation";
}

enum esc_function esc_function_named(struct esc_str name) {
	enum esc_function function = 0;
	while (function < ESC_FN_NAMED_COUNT && !esc_str_is(name, functions[function].name))
		function++;
	return function;
}

struct esc_str esc_function_stem(struct esc_str text) {
	if (esc_str_starts_nocase(text, ESC_SECRET_KEY))
		return esc_str_slice(text, 0, strlen(ESC_SECRET_KEY));
	size_t end = strlen("fn");
	while (end < text.len && text.ptr[end] == ':')
		end++;
	while (end < text.len && esc_is_alnum(text.ptr[end]))
		end++;
	return esc_str_slice(text, 0, end);
}

/* Quotes only the stem, since what follows it may be a secret that lacks a space before it. */
static void report_unknown(struct esc_parser *parser, const struct esc_node *key) {
	struct esc_str stem = esc_function_stem(key->text);
	if (esc_function_named(stem) != ESC_FN_NAMED_COUNT) {
		esc_reject(parser, key, "unknown function: expected a colon and a space after %s",
			   ESC_QUOTE(stem));
		return;
	}
	struct esc_suggestion suggestion = { .typed = stem };
	for (size_t i = 0; i < ESC_COUNT(functions); i++)
		esc_suggestion_offer(&suggestion, esc_str_of(functions[i].name));
	esc_reject(parser, key, "unknown function %s%s", ESC_QUOTE(stem), ESC_HINT(&suggestion));
}

struct esc_expr esc_parse_call(struct esc_parser *parser, const struct esc_node *mapping) {
	const struct esc_node *key = mapping->first->key;
	struct esc_str stem = esc_function_stem(key->text),
		       tail = esc_str_from(key->text, stem.len);
	enum esc_function function = esc_function_named(stem);
	struct call call = { .parser = parser,
			     .node = mapping,
			     .argument = mapping->first,
			     .expr = esc_new_expr(parser, ESC_EXPR_CALL, mapping) };
	call.expr.function = function;
	if ((function == ESC_FN_OPEN || function == ESC_FN_ROTATE) && esc_str_starts(tail, "::"))
		call.provider = esc_str_from(tail, strlen("::"));

	if (function == ESC_FN_NAMED_COUNT || (tail.len && !call.provider.ptr))
		report_unknown(parser, key);
	else if (functions[function].parse(&call))
		return call.expr;
	return esc_new_literal(parser, mapping, &esc_failed);
}
