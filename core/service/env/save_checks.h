/* The parts of a save that a store and a client of a service both do. */
#pragma once

#include "core/lang/parse/document.h"
#include "core/service/env/save.h"

/* -EBADMSG if the text is empty, which is what a pipe delivers when the program before it fails. */
int esc_refuse_empty_definition(const struct esc_definition *definition, struct esc_err *err);
/* Adds the errors and warnings about what a document adds to `previous`, which may be NULL. So may
 * `values`, which is what the document gives. */
void esc_check_additions(const struct esc_document *previous, const struct esc_document *document,
			 const struct esc_value *values, struct esc_diagnostics *diagnostics);
/* Writes the diagnostics to `buf`. If there are errors, it also writes them to the definition's
 * `withheld`, and returns -EBADMSG. */
int esc_report_checks(const struct esc_definition *definition, const struct esc_document *document,
		      struct esc_diagnostics *diagnostics, struct esc_buf *buf,
		      struct esc_err *err);
