/* The functions that need no provider. */
#include "core/base/encoding.h"
#include "core/base/utf8.h"
#include "core/lang/eval/eval_state.h"
#include "core/lang/schema/schema.h"
#include "core/lang/value/json.h"
#include "core/lang/yaml/yaml_write.h"

/* A call whose operands are known and of the right kinds. */
struct call {
	struct esc_eval_state *eval;
	const struct esc_call_args *args;
	const struct esc_value *const *operands;
	size_t count;
	struct esc_value_builder builder; /* for the result: secret if any part of any operand is */
};

static const struct esc_value *string_of(const struct call *call, const struct esc_buf *text) {
	return esc_make_string(&call->builder, esc_buf_to_arena(text, call->builder.arena));
}

/* Joins scalars. The size is computed first, so a result that is too large fails before any
 * copying. */
static const struct esc_value *join_scalars(const struct call *call, struct esc_str delimiter,
					    const struct esc_value *const *pieces, size_t count) {
	size_t len = count ? (count - 1) * delimiter.len : 0;
	for (size_t i = 0; i < count; i++)
		len += pieces[i]->text.len;
	char *text = esc_arena_chars(call->builder.arena, len), *end = text;
	if (!text)
		return &esc_failed;
	for (size_t i = 0; i < count; i++) {
		if (i && delimiter.len)
			end = mempcpy(end, delimiter.ptr, delimiter.len);
		if (pieces[i]->text.len)
			end = mempcpy(end, pieces[i]->text.ptr, pieces[i]->text.len);
	}
	return esc_make_string(&call->builder, (struct esc_str){ text, len });
}

static const struct esc_value *join(const struct call *call) {
	const struct esc_value *array = call->operands[1];
	return join_scalars(call, call->operands[0]->text, array->items, array->count);
}

static const struct esc_value *stringify(const struct call *call, const struct esc_value *value) {
	struct esc_buf *text = esc_eval_scratch(call->eval);
	esc_stringify(text, value);
	return string_of(call, text);
}

static const struct esc_value *to_string(const struct call *call) {
	return stringify(call, call->operands[0]);
}

static const struct esc_value *interpolate(const struct call *call) {
	struct esc_arena *arena = call->builder.arena;
	const struct esc_value **pieces = ESC_NEW(arena, const struct esc_value *, call->count);
	for (size_t i = 0; pieces && i < call->count && !arena->exhausted; i++) {
		const struct esc_value *part = call->operands[i];
		pieces[i] = esc_value_is_scalar(part) ? part : stringify(call, part);
	}
	if (!pieces || arena->exhausted)
		return &esc_failed;
	return join_scalars(call, ESC_STR(""), pieces, call->count);
}

static const struct esc_value *split(const struct call *call) {
	struct esc_str delimiter = call->operands[0]->text, rest = call->operands[1]->text;
	const struct esc_value **pieces = NULL;
	size_t count = 0;
	for (bool more = delimiter.len || rest.len; more;) {
		size_t end =
			delimiter.len ? esc_str_find(rest, delimiter) : esc_utf8_next(rest).len;
		ESC_APPEND(call->builder.arena, pieces, count,
			   esc_make_string(&call->builder, esc_str_slice(rest, 0, end)));
		if (call->builder.arena->exhausted)
			return &esc_failed;
		more = end < rest.len;
		if (more)
			rest = esc_str_from(rest, end + delimiter.len);
	}
	return esc_make_array(&call->builder, pieces, count);
}

static const struct esc_value *concat(const struct call *call) {
	size_t count = 0;
	for (size_t i = 0; i < call->count; i++)
		count += call->operands[i]->count;
	const struct esc_value **items =
		ESC_NEW(call->builder.arena, const struct esc_value *, count);
	for (size_t i = 0, at = 0; items && i < call->count; i++)
		for (size_t j = 0; j < call->operands[i]->count; j++)
			items[at++] = call->operands[i]->items[j];
	return esc_make_array(&call->builder, items, count);
}

static const struct esc_value *to_base64(const struct call *call) {
	return esc_make_string(&call->builder,
			       esc_base64_encode(call->builder.arena, call->operands[0]->text));
}

static const struct esc_value *from_base64(const struct call *call) {
	struct esc_str bytes;
	if (esc_base64_decode(call->builder.arena, call->operands[0]->text, &bytes))
		return esc_make_string(&call->builder, bytes);
	esc_error(call->eval->diagnostics, call->builder.place,
		  "invalid base64: it must use the standard alphabet, with padding");
	return NULL;
}

static const struct esc_value *to_json(const struct call *call) {
	struct esc_buf *text = esc_eval_scratch(call->eval);
	esc_json_write(text, call->operands[0], 0);
	return string_of(call, text);
}

static const struct esc_value *from_json(const struct call *call) {
	struct esc_err err = { 0 };
	const struct esc_value *value = NULL;
	if (esc_json_read(&call->builder, call->operands[0]->text, &value, &err) < 0)
		esc_error(call->eval->diagnostics, call->builder.place, "invalid JSON: %s",
			  err.msg);
	return value;
}

static const struct esc_value *to_yaml(const struct call *call) {
	struct esc_buf *text = esc_eval_scratch(call->eval);
	esc_yaml_write(text, call->operands[0], ESC_YAML_FUNCTION);
	return string_of(call, text);
}

static const struct esc_value *url_encode(const struct call *call) {
	static const char digits[] = "0123456789ABCDEF";
	struct esc_buf *text = esc_eval_scratch(call->eval);
	struct esc_str bytes = call->operands[0]->text;
	for (size_t i = 0; i < bytes.len; i++) {
		unsigned char byte = (unsigned char)bytes.ptr[i];
		const char escape[] = { '%', digits[byte >> 4], digits[byte & 15] };
		if (esc_is_alnum(byte) || esc_is_one_of(byte, "-._~"))
			esc_buf_putc(text, bytes.ptr[i]);
		else
			esc_buf_add(text, (struct esc_str){ escape, sizeof(escape) });
	}
	return string_of(call, text);
}

static const struct esc_value *decrypt(const struct call *call) {
	const struct esc_eval_request *request = call->eval->request;
	const struct esc_cipher *cipher = call->args->scope->module.cipher;
	if (request->mode == ESC_MODE_CHECK && !(request->check_shows_secrets && cipher))
		return NULL;
	struct esc_str plaintext;
	if (!esc_decrypt(cipher, call->operands[0]->text, call->builder.place,
			 call->eval->diagnostics, &plaintext))
		return NULL;
	return esc_make_string(&call->builder, plaintext);
}

#define STRING ESC_TYPE(ESC_STRING)
#define ARRAY ESC_TYPE(ESC_ARRAY)

static const struct function {
	/* NULL stands for an unknown result. */
	const struct esc_value *(*compute)(const struct call *call);
	unsigned first, others, result; /* types */
} functions[] = {
	[ESC_FN_CONCAT] = { .compute = concat, .first = ARRAY, .others = ARRAY, .result = ARRAY },
	[ESC_FN_FROM_BASE64] = { .compute = from_base64, .first = STRING, .result = STRING },
	[ESC_FN_FROM_JSON] = { .compute = from_json, .first = STRING, .result = ESC_ANY_TYPE },
	[ESC_FN_INTERPOLATE] = { .compute = interpolate,
				 .first = ESC_ANY_TYPE,
				 .others = ESC_ANY_TYPE,
				 .result = STRING },
	[ESC_FN_JOIN] = { .compute = join, .first = STRING, .others = ARRAY, .result = STRING },
	[ESC_FN_SECRET] = { .compute = decrypt, .first = STRING, .result = STRING },
	[ESC_FN_SPLIT] = { .compute = split, .first = STRING, .others = STRING, .result = ARRAY },
	[ESC_FN_TO_BASE64] = { .compute = to_base64, .first = STRING, .result = STRING },
	[ESC_FN_TO_JSON] = { .compute = to_json, .first = ESC_ANY_TYPE, .result = STRING },
	[ESC_FN_TO_STRING] = { .compute = to_string, .first = ESC_ANY_TYPE, .result = STRING },
	[ESC_FN_TO_YAML] = { .compute = to_yaml, .first = ESC_ANY_TYPE, .result = STRING },
	[ESC_FN_URL_ENCODE] = { .compute = url_encode, .first = STRING, .result = STRING },
};

bool esc_expect(const struct esc_call_args *args, const struct esc_value *value, unsigned types) {
	bool fits = esc_value_types(value) & types;
	if (!fits)
		esc_report_type(args->scope->eval->diagnostics, args->expr->place, value, types);
	return fits;
}

static bool check_operands(const struct esc_call_args *args, const struct function *function) {
	bool valid = true;
	for (size_t i = 0; i < args->expr->count; i++)
		valid &=
			esc_expect(args, args->operands[i], i ? function->others : function->first);
	if (args->expr->function == ESC_FN_JOIN) {
		const struct esc_value *array = args->operands[1];
		for (size_t i = 0; array->kind == ESC_ARRAY && i < array->count; i++)
			valid &= esc_expect(args, array->items[i], STRING);
	}
	return valid;
}

static unsigned secrecy_of(const struct esc_value *value) {
	return value->flags & ESC_HOLDS_SECRET ? ESC_SECRET : 0;
}

/* The result of fn::final or fn::validate, which is unknown as a whole if `cause` holds any. */
static const struct esc_value *pass_through(const struct esc_call_args *args,
					    const struct esc_value *value,
					    const struct esc_value *cause, unsigned flags) {
	struct esc_value_builder builder = { .arena = args->scope->eval->arena,
					     .place = args->expr->place,
					     .flags = flags | secrecy_of(value) };
	if (!(cause->flags & ESC_HOLDS_UNKNOWN))
		return esc_make_alias(&builder, value);
	builder.flags |= value->flags & ESC_HOLDS_FINAL;
	const struct esc_schema *schema =
		value->kind == ESC_UNKNOWN ? value->unknown->schema : NULL;
	return esc_make_unknown(&builder, (struct esc_unknown){ .types = esc_value_types(value),
								.schema = schema,
								.cause = cause });
}

static const struct esc_value *validate(const struct esc_call_args *args,
					const struct esc_value *all) {
	struct esc_eval_state *eval = args->scope->eval;
	const struct esc_value *written = args->operands[0], *value = args->operands[1];
	/* The value must stay unknown until the schema, which may refuse it, is known. */
	if (written->flags & ESC_HOLDS_UNKNOWN)
		return pass_through(args, value, written->flags & ESC_HOLDS_CALL ? all : value, 0);

	const struct esc_validation validation = {
		.diagnostics = eval->diagnostics,
		.place = args->expr->place,
		.budget = &eval->validation_steps_left,
		.hides_schema = written->flags & ESC_HOLDS_SECRET ||
				esc_may_reveal_private(args->scope, &args->expr->operands[0]),
		.hides_keys = esc_may_reveal_private(args->scope, &args->expr->operands[1]),
	};
	const struct esc_schema *schema =
		esc_schema_compile(written, validation.place, eval->diagnostics);
	bool valid = schema && esc_validate(&validation, schema, value);
	return pass_through(args, value, valid ? value : &esc_failed, 0);
}

const struct esc_value *esc_operands_read(const struct esc_call_args *args) {
	struct esc_eval_state *eval = args->scope->eval;
	const struct esc_value *all =
		esc_make_array(ESC_BUILDER(eval->arena), args->operands, args->expr->count);
	eval->function_bytes_left -= all->weight;
	if (eval->function_bytes_left >= 0)
		return all;
	esc_error(eval->diagnostics, args->expr->place,
		  "functions are given too much in all: %d MiB is the limit",
		  ESC_FUNCTION_BYTES_MAX / ESC_MIB);
	return NULL;
}

const struct esc_value *esc_function_apply(const struct esc_call_args *args) {
	const struct esc_expr *expr = args->expr;
	const struct esc_value *const *operands = args->operands;
	if (expr->function == ESC_FN_FINAL)
		return pass_through(args, operands[0], operands[0], ESC_FINAL);
	const struct esc_value *all = esc_operands_read(args);
	if (!all)
		return &esc_failed;
	if (expr->function == ESC_FN_VALIDATE)
		return validate(args, all);

	struct esc_eval_state *eval = args->scope->eval;
	const struct function *function = &functions[expr->function];
	struct call call = {
		.eval = eval,
		.args = args,
		.operands = operands,
		.count = expr->count,
		.builder = { .arena = eval->arena, .place = expr->place, .flags = secrecy_of(all) }
	};
	bool ready = check_operands(args, function) && !(all->flags & ESC_HOLDS_UNKNOWN);
	const struct esc_value *value = ready ? function->compute(&call) : NULL;
	if (value)
		return value;
	if (expr->function == ESC_FN_CONCAT) /* its items keep their flags */
		call.builder.flags |= all->flags & ESC_HOLDS_FINAL;
	return esc_make_unknown(&call.builder,
				(struct esc_unknown){ .types = function->result, .cause = all });
}
