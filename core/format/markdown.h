/* The Markdown that `env get` and `env diff` print. */
#pragma once

#include "core/base/buf.h"

/* A heading, and the text and a newline in a fence that it cannot close. Nothing for no text. */
void esc_markdown_section(struct esc_buf *buf, const char *heading, const char *language,
			  struct esc_str text);
