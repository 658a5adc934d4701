/* Estimates from a text alone, whatever its key, whether it is a credential. */
#pragma once

#include "core/base/str.h"

/* Whether the text is more like a generated password than like words. */
bool esc_text_looks_random(struct esc_str text);
/* Whether the text holds a private key, a URL with a password, or a token that has a vendor's
 * prefix or random characters. */
bool esc_text_holds_credential(struct esc_str text);
/* Whether the text is empty, a number, a few plain words, or a host with an optional port. */
bool esc_text_is_ordinary(struct esc_str text);
/* Whether the text has only plain words and the punctuation of URLs, as `http://` and `/logs`
 * do. */
bool esc_text_is_ordinary_between_references(struct esc_str text);
