/* As much XML as AWS's replies need: elements that do not nest within their own name. Results
 * are slices of the input, or live in the arena. The functions are thread-safe. */
#pragma once

#include "core/base/arena.h"

/* Finds what the next element of that name holds, at any depth, and moves `xml` past it. */
bool esc_xml_next(struct esc_str *xml, const char *name, struct esc_str *ret);
/* The text of the first such element, with its entities replaced. With none, ptr is NULL. */
struct esc_str esc_xml_text(struct esc_arena *arena, struct esc_str xml, const char *name);
