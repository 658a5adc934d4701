#include "core/service/env/definition.h"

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

void esc_code_revision_id(struct esc_codec *outer, const char *key, struct esc_revision_id *base) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_id(&codec, "id", &base->id);
	ESC_CODE_NUMBER(&codec, "revision", base->revision, UINT32_MAX);
}

void esc_code_definition(struct esc_codec *outer, const char *key,
			 struct esc_definition *definition) {
	ESC_CODEC_GROUP(codec, outer, key);
	esc_code_bytes(&codec, "label", &definition->label);
	ESC_CODE_OPTIONAL(&codec, "base", definition->base, esc_code_revision_id);
	esc_code_flag(&codec, "unless_unchanged", &definition->unless_unchanged);
	esc_code_flag(&codec, "check_only", &definition->check_only);
	esc_code_flag(&codec, "replaces_state", &definition->replaces_state);
	esc_code_flag(&codec, "edited", &definition->is_edited);

	ESC_CODE_NUMBER(&codec, "foreign", definition->foreign, ESC_FOREIGN_ALLOWED);

	esc_code_bytes(&codec, "text", &definition->text);
}
