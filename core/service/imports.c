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

static bool find(struct esc_names imports, const struct esc_name *name,
		 const struct esc_version *version) {
	struct esc_name org = esc_name_ancestor(name, ESC_ORG);
	for (size_t i = 0; i < imports.count; i++) {
		struct esc_ref ref;
		if (esc_ref_parse_import(&org, imports.items[i], &ref, NULL) == 0 &&
		    esc_name_eq(&ref.name, name) &&
		    (!version || (ref.version.number == version->number &&
				  strcmp(ref.version.tag, version->tag) == 0)))
			return true;
	}
	return false;
}

bool esc_imports_have(struct esc_names imports, const struct esc_ref *ref) {
	return find(imports, &ref->name, &ref->version);
}

bool esc_imports_name(struct esc_names imports, const struct esc_name *name) {
	return find(imports, name, NULL);
}
