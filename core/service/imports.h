/* The environments that a definition needs a grant on. */
#pragma once

#include "core/lang/document.h"
#include "core/source/record.h"

/* What it imports or refers to, each spelling once. The document may be NULL, as when it is parsed
 * with too little memory. It fails only by exhausting the arena. */
struct esc_names esc_imports_of(const struct esc_document *document, struct esc_arena *arena);

/* Whether one of these spellings is the reference, with the same version. */
bool esc_imports_have(struct esc_names imports, const struct esc_ref *ref);
/* The same for any version of an environment. */
bool esc_imports_name(struct esc_names imports, const struct esc_name *name);
