/* Recognises a definition that is a stored one cut short, as a broken download leaves it. Such text
 * is often valid YAML, with keys missing and the last value wrong. */
#pragma once

#include "core/lang/eval/eval.h"

/* -EBADMSG if the text is the start of the stored one and ends inside one of its lines. With a
 * cipher, the stored text with its secrets in clear is compared too. The message quotes neither. */
int esc_refuse_truncated(struct esc_str stored, struct esc_str text,
			 const struct esc_cipher *cipher, struct esc_err *err);
