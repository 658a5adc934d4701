#include "client/providers/common/rotator.h"

#include "core/keys/key.h"
#include "core/lang/value/fields.h"
#include "core/lang/value/number.h"

size_t esc_field_count(const struct esc_value *inputs, const char *key, size_t otherwise) {
	struct esc_str text = esc_field_text(inputs, key);
	size_t count;
	return text.ptr && esc_number_to_count(text, &count) ? count : otherwise;
}

int esc_random_below(size_t bound, size_t *ret, struct esc_err *err) {
	size_t draw;
	do {
		int rc = esc_random(&draw, sizeof(draw), err);
		if (rc < 0)
			return rc;
	} while (draw >= SIZE_MAX - SIZE_MAX % bound); /* the rest would favour low numbers */
	*ret = draw % bound;
	return 0;
}

int esc_random_text(struct esc_buf *buf, struct esc_str alphabet, size_t count,
		    struct esc_err *err) {
	for (size_t at; count > 0; count--) {
		int rc = esc_random_below(alphabet.len, &at, err);
		if (rc < 0)
			return rc;
		esc_buf_putc(buf, alphabet.ptr[at]);
	}
	return buf->failed ? esc_fail_memory(err) : 0;
}

void esc_state_advance(struct esc_invocation *call, const struct esc_value *credential) {
	call->value = ESC_OBJECT_OF(call->arena, { "current", credential },
				    { "previous", esc_field(call->state, "current") });
}

void esc_state_advance_text(struct esc_invocation *call, const struct esc_buf *credential) {
	esc_state_advance(
		call, esc_secret_string(call->arena, esc_buf_to_arena(credential, call->arena)));
}
