#include "core/service/env/save_checks.h"

#include "core/lang/edit/added_checks.h"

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

int esc_report_checks(const struct esc_definition *definition, const struct esc_document *document,
		      struct esc_diagnostics *diagnostics, struct esc_buf *buf,
		      struct esc_err *err) {
	esc_diagnostics_write(buf, diagnostics, ESC_WARNING);
	if (!esc_diagnostics_have_errors(diagnostics))
		return 0;
	if (definition->withheld) {
		esc_diagnostics_withhold(diagnostics, &document->source);
		esc_diagnostics_write(definition->withheld, diagnostics, ESC_ERROR);
	}
	return esc_fail(
		err, -EBADMSG,
		"the definition has errors, so nothing was saved; correct them and try again");
}
