/* Frees cached contents and unused entries when the shared heap grows too large. */
#include "fs/cache/cache.h"

enum {
	/* How long the kernel is given to send FORGET for the names that it drops. */
	FORGET_WAIT_MS = 50,
};

struct eviction {
	struct esc_table *table;
	struct esc_arena arena;
	esc_offset *revisions; /* the @N directories that the kernel has cached */
	size_t count;
};

static bool is_revision(const struct esc_entry *entry) {
	struct esc_str name = esc_entry_name(entry);
	return entry->depth == ESC_ENV + 1 && name.ptr[0] == '@' && esc_is_digit(name.ptr[1]);
}

/* Entries of other roles, and policy owners, stay: write buffers and other entries point at
 * them. */
static bool is_unused(const struct esc_entry *entry) {
	return entry->role == ESC_FIXED && !entry->cached_policy && !entry->first_child &&
	       !entry->inodes && !entry->resolutions && entry->dirty == ESC_CLEAN;
}

static void forget_below(struct esc_table *table, struct esc_entry *parent) {
	for (esc_offset *link = &parent->first_child; *link;) {
		struct esc_entry *entry = esc_at(table, *link);
		forget_below(table, entry);
		if (is_unused(entry))
			esc_entry_remove(table, link);
		else
			link = &entry->next_sibling;
	}
}

static void drop_contents(struct eviction *eviction, struct esc_entry *entry) {
	struct esc_table *table = eviction->table;
	const struct esc_blob *content = esc_at(table, entry->content);
	if (content && !content->handles) /* or the next open would make a second copy */
		esc_blob_assign(table, &entry->content, 0);
	if (is_revision(entry) && entry->inodes)
		ESC_APPEND(&eviction->arena, eviction->revisions, eviction->count,
			   esc_offset_of(table, entry));
	for (struct esc_entry *child = esc_at(table, entry->first_child); child;
	     child = esc_at(table, child->next_sibling))
		drop_contents(eviction, child);
}

int esc_evict(struct esc_fs *fs) {
	struct esc_table *table = &fs->table;
	struct eviction eviction = { .table = table };
	pthread_mutex_lock(&table->mutex);
	struct esc_entry *root = esc_entry_at_path(table, ESC_STR(""));
	uint64_t before = table->shm->live;
	bool is_continuing = fs->is_evicting;
	if (esc_evict_is_due(fs) || is_continuing) {
		drop_contents(&eviction, root);
		if (table->shm->live > ESC_EVICT_LOW_BYTES || is_continuing)
			forget_below(table, root);
		fs->evict_floor = table->shm->live;
		fs->is_evicting = table->shm->live > ESC_EVICT_LOW_BYTES &&
				  (!is_continuing || table->shm->live < before);
	}
	fs->evict_floor = ESC_MIN(fs->evict_floor, table->shm->live);
	pthread_mutex_unlock(&table->mutex);
	for (size_t i = 0; fs->is_evicting && !is_continuing && i < eviction.count; i++)
		esc_invalidate_name(fs, esc_at(table, eviction.revisions[i]));
	esc_arena_done(&eviction.arena);
	return fs->is_evicting ? FORGET_WAIT_MS : -1;
}
