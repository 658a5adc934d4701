/* A value as python-dotenv, Node's dotenv, direnv and `escfs env import` all read it back. */
#pragma once

#include "core/base/buf.h"

/* Why no spelling of this UTF-8 text suits them all, or NULL. */
const char *esc_dotenv_objection(struct esc_str text);
/* For text that met with no objection. */
void esc_dotenv_quote(struct esc_buf *buf, struct esc_str text);
