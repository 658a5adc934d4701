/* The Markdown that `env get` and `env diff` print. */
#pragma once

#include "core/base/buf.h"

/* Writes a Markdown heading, and the text in a fence that it cannot close. Writes nothing for no
 * text. */
void esc_markdown_section(struct esc_buf *buf, const char *heading, const char *language,
			  struct esc_str text);
