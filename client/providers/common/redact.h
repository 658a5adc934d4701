/* Making another program's words fit for a message. */
#pragma once

#include "core/service/provider/provider.h"

/* Start it with ESC_REDACTOR, tell it every secret, then ask for the line. */
struct esc_redactor {
	struct esc_str text;
	bool hidden[2048]; /* for each byte of the text, which is cut to this length */
};

#define ESC_REDACTOR(name, message)                                                                \
	struct esc_redactor name = { (message) };                                                  \
	(name).text.len = ESC_MIN((name).text.len, sizeof((name).hidden))

/* Hides the secret and any long part of it, also where it is escaped for a URL or for JSON, or in
 * base64. */
void esc_redact(struct esc_redactor *redactor, struct esc_str secret);
/* Hides each part of a value that is marked secret. It may be NULL. */
void esc_redact_value(struct esc_redactor *redactor, const struct esc_value *value);
/* Makes a vendor's words into one printable, bounded line, and returns `rc`. It hides the secrets
 * among the call's inputs and state too. The line goes to the call's `vendor_error`; only a key
 * service's call, which has none, gets it in the message, less whatever looks encoded. */
int esc_redact_vendor_error(struct esc_redactor *redactor, const struct esc_invocation *call,
			    int rc, struct esc_err *err);
/* The same for escfs's own words that quote an input. The line goes in front of the message. */
int esc_redact_fail(struct esc_redactor *redactor, const struct esc_invocation *call, int rc,
		    struct esc_err *err);
