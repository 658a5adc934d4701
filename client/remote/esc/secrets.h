/* Secrets that hold a `$`. In a definition `$$` stands for one, but Pulumi's service encrypts a
 * plain fn::secret as it is spelt, and decrypts it without escaping. So where the spelling matters,
 * secrets travel apart from the text. The results live in the session's scratch arena. */
#pragma once

#include "client/remote/esc/session.h"

/* Whether services may disagree on what the plain secrets of a text are. */
bool esc_rest_is_ambiguous(struct esc_str text);
/* Each leaves `ret` alone if the service has no route for it, or the text has errors. */
int esc_rest_seal(struct esc_rest_session *session, struct esc_str text, struct esc_str *ret);
int esc_rest_unseal(struct esc_rest_session *session, struct esc_str text, struct esc_str *ret);
