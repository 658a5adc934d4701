#include "core/service/env/truncation.h"

#include "core/lang/edit/seal.h"

/* The quotes that unsealing puts around a secret need not have been in its author's text. */
static bool is_cut_in_a_line(struct esc_str whole, struct esc_str text, bool may_lack_quotes) {
	size_t at = 0;
	for (size_t matched = 0; matched < text.len; at++) {
		if (at == whole.len)
			return false;
		if (whole.ptr[at] == text.ptr[matched])
			matched++;
		else if (!may_lack_quotes || whole.ptr[at] != '"')
			return false;
	}
	struct esc_str rest_of_line, later;
	esc_str_cut(esc_str_from(whole, at), '\n', &rest_of_line, &later);
	rest_of_line = esc_str_trim(rest_of_line);
	return rest_of_line.len && !(may_lack_quotes && esc_str_is(rest_of_line, "\""));
}

int esc_refuse_truncated(struct esc_str stored, struct esc_str text,
			 const struct esc_cipher *cipher, struct esc_err *err) {
	if (!text.len || text.ptr[text.len - 1] == '\n')
		return 0;
	ESC_ARENA(arena);
	struct esc_str clear;
	bool is_cut = is_cut_in_a_line(stored, text, false) ||
		      (cipher &&
		       esc_unseal(&arena, ESC_STR(""), stored, cipher, &clear,
				  &(struct esc_err){ 0 }) == 0 &&
		       is_cut_in_a_line(clear, text, true));
	return is_cut ? esc_fail(err, -EBADMSG,
				 "the text is the stored definition cut off in the middle of a "
				 "line, so nothing was saved; if that is meant, end it with a "
				 "newline")
		      : 0;
}
