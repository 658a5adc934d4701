/* Removes the chunks of a save that was interrupted before its last commit. */
#include "core/repo/items/items.h"

#include "core/base/map.h"

enum {
	/* A commit in etcd has room for few operations. The next save takes the rest. */
	BLOBS_AT_ONCE = 16
};

/* Adds the prefix of each revision's chunks. False unless every revision could be read. */
static bool find_used(struct esc_repo *repo, const struct esc_id *id, uint32_t count,
		      struct esc_arena *arena, struct esc_map *used) {
	struct esc_scan scan = { .prefix = esc_arena_printf(arena, "%srevision/",
							    esc_layout_env(arena, id).ptr) };
	struct esc_items revisions;
	if (esc_repo_scan(repo, scan, arena, &revisions, &(struct esc_err){ 0 }) != 0 ||
	    revisions.count != count)
		return false;
	for (size_t i = 0; i < revisions.count; i++) {
		ESC_JSON(json) = esc_layout_decode(revisions.items[i].value);
		struct esc_id blob;
		if (!esc_id_parse(json_string_value(json_object_get(json, "blob")), &blob) ||
		    esc_map_put(used, esc_layout_chunks(arena, id, &blob), used) < 0)
			return false;
	}
	return !arena->exhausted;
}

void esc_orphans_remove(struct esc_repo *repo, const struct esc_id *id, uint32_t stored_count,
			struct esc_arena *arena, struct esc_commit *commit) {
	ESC_ARENA(scratch);
	ESC_AUTO(esc_map_done) struct esc_map seen = { 0 };
	struct esc_scan scan = { .prefix = esc_arena_printf(&scratch, "%schunk/",
							    esc_layout_env(&scratch, id).ptr),
				 .keys_only = true };
	struct esc_items chunks;
	if (esc_repo_scan(repo, scan, &scratch, &chunks, &(struct esc_err){ 0 }) != 0 ||
	    !find_used(repo, id, stored_count, &scratch, &seen))
		return;
	size_t prefix_len = esc_layout_chunks(&scratch, id, id).len;
	for (size_t i = 0, removed = 0; i < chunks.count && removed < BLOBS_AT_ONCE; i++) {
		struct esc_str key = chunks.items[i].key;
		if (!prefix_len || key.len <= prefix_len)
			continue;
		struct esc_str prefix = esc_str_slice(key, 0, prefix_len);
		if (esc_map_get(&seen, prefix) || esc_map_put(&seen, prefix, &seen) < 0)
			continue;
		esc_commit_write(commit, arena,
				 (struct esc_write){ .kind = ESC_REMOVE_PREFIX,
						     .key = esc_arena_copy(arena, prefix) });
		removed++;
	}
}
