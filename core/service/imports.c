#include "core/service/imports.h"

#include "core/base/map.h"

struct esc_names esc_imports_of(const struct esc_document *document, struct esc_arena *arena) {
	ESC_AUTO(esc_map_done) struct esc_map seen = { 0 };
	struct esc_names names = { 0 };
	arena->exhausted |= !document;
	for (size_t i = 0; document && i < document->import_count + document->mention_count; i++) {
		struct esc_str name = i < document->import_count
					      ? document->imports[i].name
					      : document->mentions[i - document->import_count].name;
		if (esc_map_get(&seen, name))
			continue;
		arena->exhausted |= esc_map_put(&seen, name, &seen) < 0;
		ESC_APPEND(arena, names.items, names.count, esc_arena_copy(arena, name));
	}
	return names;
}
