/* Checks what a save adds. What the previous revision already holds is accepted, so that a stored
 * definition can always be edited. */
#pragma once

#include "core/lang/parse/document.h"
#include "core/lang/value/value.h"

/* Adds an error for each new piece of text that will not mean what it seems to: a number that does
 * not read back as typed, a misspelt section, a secret that YAML cuts or leaves in clear. What
 * `previous`, which may be NULL, already holds is accepted. Secrets may be sealed or not. */
void esc_document_check_added(const struct esc_document *previous,
			      const struct esc_document *document,
			      struct esc_diagnostics *diagnostics);

/* Warns of each new member of `environmentVariables` or `files` that consumers will leave out.
 * `values` is what the document gives; if it is NULL, only what is written out can be judged. */
void esc_document_check_variables(const struct esc_document *previous,
				  const struct esc_document *document,
				  const struct esc_value *values,
				  struct esc_diagnostics *diagnostics);
