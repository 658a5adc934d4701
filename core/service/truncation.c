#include "core/service/truncation.h"

#include "core/lang/seal.h"

static bool is_cut_in_a_line(struct esc_str whole, struct esc_str text) {
	if (text.len >= whole.len || !esc_str_eq(esc_str_slice(whole, 0, text.len), text))
		return false;
	struct esc_str rest_of_line, later;
	esc_str_cut(esc_str_from(whole, text.len), '\n', &rest_of_line, &later);
	return esc_str_trim(rest_of_line).len > 0;
}

int esc_refuse_truncated(struct esc_str stored, struct esc_str text,
			 const struct esc_cipher *cipher, struct esc_err *err) {
	if (!text.len || text.ptr[text.len - 1] == '\n')
		return 0;
	ESC_ARENA(arena);
	struct esc_str clear;
	bool is_cut = is_cut_in_a_line(stored, text) ||
		      (cipher &&
		       esc_unseal(&arena, ESC_STR(""), stored, cipher, &clear,
				  &(struct esc_err){ 0 }) == 0 &&
		       is_cut_in_a_line(clear, text));
	return is_cut ? esc_fail(err, -EBADMSG,
				 "the text is the stored definition cut off in the middle of a "
				 "line, so nothing was saved; if that is meant, end it with a "
				 "newline")
		      : 0;
}
