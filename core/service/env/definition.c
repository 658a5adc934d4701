#include "core/service/env/definition.h"

#include "core/lang/edit/seal.h"
#include "core/lang/edit/update.h"

int esc_refuse_empty_definition(const struct esc_definition *definition, struct esc_err *err) {
	if (definition->text.len)
		return 0;
	return esc_fail(err, -EBADMSG,
			"%s is empty, so nothing was saved; to remove every value, save "
			"\"values: {}\"",
			ESC_QUOTE(definition->label));
}

void esc_check_additions(const struct esc_document *previous, const struct esc_document *document,
			 const struct esc_value *values, struct esc_diagnostics *diagnostics) {
	esc_document_check_added(previous, document, diagnostics);
	esc_document_check_variables(previous, document, values, diagnostics);
}

int esc_report_checks(const struct esc_document *document, struct esc_diagnostics *diagnostics,
		      struct esc_buf *buf, struct esc_buf *withheld, struct esc_err *err) {
	esc_diagnostics_write(buf, diagnostics, ESC_WARNING);
	if (!esc_diagnostics_have_errors(diagnostics))
		return 0;
	if (withheld) {
		esc_diagnostics_withhold(diagnostics, &document->source);
		esc_diagnostics_write(withheld, diagnostics, ESC_ERROR);
	}
	return esc_fail(
		err, -EBADMSG,
		"the definition has errors, so nothing was saved; correct them and try again");
}

void esc_code_revision_id(struct esc_codec *outer, const char *key, struct esc_revision_id *id) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_id(&codec, "id", &id->id);
	ESC_CODE_NUMBER(&codec, "revision", id->revision, UINT32_MAX);
}

void esc_code_definition(struct esc_codec *outer, const char *key,
			 struct esc_definition *definition) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_bytes(&codec, "label", &definition->label);
	ESC_CODE_OPTIONAL(&codec, "base", definition->expected, esc_code_revision_id);
	esc_code_flag(&codec, "unless_unchanged", &definition->unless_unchanged);
	esc_code_flag(&codec, "check_only", &definition->check_only);
	esc_code_flag(&codec, "replaces_state", &definition->replaces_state);
	esc_code_flag(&codec, "edited", &definition->is_edited);

	ESC_CODE_NUMBER(&codec, "foreign", definition->foreign, ESC_FOREIGN_ALLOWED);

	esc_code_bytes(&codec, "text", &definition->text);
}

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
