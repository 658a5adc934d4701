/* The environments that a definition needs a grant on. */
#pragma once

#include "core/base/map.h"
#include "core/lang/parse/document.h"
#include "core/model/record.h"

/* What it imports or refers to, each spelling once. The document may be NULL, as when it is parsed
 * with too little memory. It fails only by exhausting the arena. */
struct esc_names esc_imports_of(const struct esc_document *document, struct esc_arena *arena);

/* Whether one of these spellings pins the same environment to the same revision number. */
bool esc_imports_pin(struct esc_names imports, const struct esc_ref *pin);
/* The full names of the environments that these spellings mean, as keys, which live in the arena.
 * It fails only by exhausting that. */
struct esc_map esc_imports_set(struct esc_names imports, const struct esc_name *importer,
			       struct esc_arena *arena);
