/* Serializes an object as a definition with that one value. */
#include "core/lang/eval/eval.h"

#include "core/lang/edit/literal.h"

#define KEY "packed"

int esc_value_pack(struct esc_arena *arena, const struct esc_cipher *cipher,
		   const struct esc_value *object, struct esc_str *ret, struct esc_err *err) {
	ESC_BUF(text);
	esc_buf_puts(&text, "values: {" KEY ": ");
	int rc = esc_literal_write_object(&text, cipher, object, err);
	esc_buf_putc(&text, '}');
	*ret = esc_buf_to_arena(&text, arena);
	return rc == 0 && arena->exhausted ? esc_fail_exhausted(err) : rc;
}

int esc_value_unpack(struct esc_arena *arena, const struct esc_cipher *cipher, struct esc_str bytes,
		     const struct esc_value **ret, struct esc_err *err) {
	const struct esc_eval_request request = { .root = { .name = ESC_STR(KEY),
							    .document = esc_document_parse(
								    arena, ESC_STR(KEY), bytes),
							    .cipher = cipher } };
	if (!request.root.document)
		return esc_fail_exhausted(err);
	struct esc_result result;
	int rc = esc_evaluate(&request, arena, &result, err);
	if (rc == 0)
		rc = esc_diagnostics_fail(&result.diagnostics, err);
	if (rc == 0)
		*ret = esc_value_member(result.value, ESC_STR(KEY));
	return rc;
}
