/* Quotes values for .env files. */
#pragma once

#include "core/base/buf.h"

/* Returns why no quoting of this UTF-8 text reads back the same in python-dotenv, Node's dotenv,
 * direnv and `escfs env import`; or NULL. */
const char *esc_dotenv_objection(struct esc_str text);
/* Writes text that esc_dotenv_check() accepts. */
void esc_dotenv_quote(struct esc_buf *buf, struct esc_str text);
