/* Telling what is a secret, or ought to be. */
#pragma once

#include "core/lang/node.h"

/* An fn::secret, or calls around nothing but one. The node may be NULL. */
bool esc_node_is_secret(const struct esc_node *node);
bool esc_key_suggests_secret(struct esc_str key);
/* Whether the text is more like a generated password than like words. It is only an estimate. */
bool esc_text_looks_random(struct esc_str text);
