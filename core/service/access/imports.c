#include "core/service/access/imports.h"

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

bool esc_imports_pin(struct esc_names imports, const struct esc_ref *pin) {
	struct esc_name org = esc_name_ancestor(&pin->name, ESC_ORG);
	for (size_t i = 0; i < imports.count; i++) {
		struct esc_ref ref;
		if (esc_ref_parse_import(&org, imports.items[i], &ref, NULL) == 0 &&
		    esc_name_eq(&ref.name, &pin->name) && ref.version.number == pin->version.number)
			return true;
	}
	return false;
}

struct esc_map esc_imports_set(struct esc_names imports, const struct esc_name *importer,
			       struct esc_arena *arena) {
	struct esc_name org = esc_name_ancestor(importer, ESC_ORG);
	struct esc_map set = { 0 };
	for (size_t i = 0; i < imports.count; i++) {
		struct esc_ref ref;
		if (esc_ref_parse_import(&org, imports.items[i], &ref, NULL) == 0)
			arena->exhausted |=
				esc_map_put(&set, esc_arena_copy(arena, esc_str_of(ref.name.text)),
					    arena) < 0;
	}
	return set;
}
