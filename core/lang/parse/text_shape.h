/* What a piece of text looks like, whatever its name. These are only estimates. */
#pragma once

#include "core/base/str.h"

/* Whether it is more like a generated password than like words. */
bool esc_text_looks_random(struct esc_str text);
/* A private key, a URL with a password, or a token with a vendor's prefix or of random characters.
 */
bool esc_text_holds_credential(struct esc_str text);
/* Nothing, a number, a few plain words, or a host name or address with an optional port. */
bool esc_text_is_ordinary(struct esc_str text);
/* Plain words with the punctuation of paths and URLs, such as `http://` and `/logs`. */
bool esc_text_is_ordinary_between_references(struct esc_str text);
