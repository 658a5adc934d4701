/* Removes secrets from the error text of a vendor or a plug-in. A redactor borrows its text,
 * lives on the stack, and belongs to one thread. */
#pragma once

#include "core/service/provider/provider.h"

/* Declare it with ESC_REDACTOR, give it each secret, then call one of the last two functions. */
struct esc_redactor {
	struct esc_str text;
	bool hidden[2048]; /* for each byte of the text, which is cut to this length */
};

#define ESC_REDACTOR(name, message)                                                                \
	struct esc_redactor name = { (message) };                                                  \
	(name).text.len = ESC_MIN((name).text.len, sizeof((name).hidden))

/* Hides the secret and any long part of it, also where it is escaped for a URL or for JSON, or in
 * base64. */
void esc_redactor_add(struct esc_redactor *redactor, struct esc_str secret);
/* Hides each part of a value that is marked secret. It may be NULL. */
void esc_redactor_add_value(struct esc_redactor *redactor, const struct esc_value *value);
/* Makes a vendor's text into one printable, bounded line, and returns `rc`. Secrets among the
 * call's inputs and state are hidden too. The line goes to the call's `vendor_error`. A key
 * service's call has none, so there it goes into `err`, less whatever looks encoded. */
int esc_redactor_set_vendor_error(struct esc_redactor *redactor, const struct esc_invocation *call,
				  int rc, struct esc_err *err);
/* The same for a message of escfs's own that quotes an input. The line always goes into `err`. */
int esc_redactor_fail(struct esc_redactor *redactor, const struct esc_invocation *call, int rc,
		      struct esc_err *err);
