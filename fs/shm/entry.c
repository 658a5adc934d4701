/* The blobs and entries of table.h. */
#include "fs/shm/table.h"

enum {
	BUCKETS_MIN = 256
};

struct esc_blob *esc_blob_new(struct esc_table *table, size_t len) {
	struct esc_blob *blob = esc_shm_alloc(table->pool, sizeof(*blob) + len);
	if (blob)
		*blob = (struct esc_blob){ .holders = 1, .len = (uint32_t)len };
	return blob;
}

esc_offset esc_blob_copy(struct esc_table *table, struct esc_str bytes) {
	struct esc_blob *blob = esc_blob_new(table, bytes.len);
	if (blob && bytes.len)
		memcpy(blob->bytes, bytes.ptr, bytes.len);
	return esc_offset_of(table, blob);
}

void esc_blob_assign(struct esc_table *table, esc_offset *field, esc_offset blob) {
	struct esc_blob *old = esc_at(table, *field), *new = esc_at(table, blob);
	if (new)
		new->holders++;
	*field = blob;
	if (old && --old->holders == 0)
		esc_shm_free(table->pool, old, sizeof(*old) + old->len);
}

struct esc_str esc_blob_bytes(const struct esc_table *table, esc_offset blob) {
	const struct esc_blob *found = esc_at(table, blob);
	return found ? (struct esc_str){ found->bytes, found->len } : ESC_STR("");
}

static esc_offset *bucket_of(const struct esc_table *table, esc_offset parent,
			     struct esc_str name) {
	esc_offset *buckets = esc_at(table, table->roots->buckets);
	return &buckets[(esc_str_hash(name) + parent * UINT64_C(40503)) %
			table->roots->bucket_count];
}

static void link_bucket(struct esc_table *table, struct esc_entry *entry) {
	esc_offset *bucket = bucket_of(table, entry->parent, esc_entry_name(entry));
	entry->next_in_bucket = *bucket;
	*bucket = esc_offset_of(table, entry);
}

static bool make_room(struct esc_table *table) {
	struct esc_roots *roots = table->roots;
	esc_offset *old = esc_at(table, roots->buckets);
	uint32_t old_count = roots->bucket_count;
	if (roots->entry_count < old_count)
		return true;
	uint32_t count = ESC_MAX(2 * old_count, BUCKETS_MIN);
	esc_offset *buckets = esc_shm_alloc(table->pool, count * sizeof(*buckets));
	if (!buckets)
		return false;
	roots->buckets = esc_offset_of(table, buckets);
	roots->bucket_count = count;
	if (!old)
		return true;
	for (uint32_t i = 0; i < old_count; i++) {
		for (struct esc_entry *entry; (entry = esc_at(table, old[i]));) {
			old[i] = entry->next_in_bucket;
			link_bucket(table, entry);
		}
	}
	esc_shm_free(table->pool, old, old_count * sizeof(*old));
	return true;
}

struct esc_entry *esc_entry_find(const struct esc_table *table, const struct esc_entry *parent,
				 struct esc_str name) {
	if (!table->roots->bucket_count)
		return NULL;
	esc_offset above = esc_offset_of(table, parent);
	struct esc_entry *entry = esc_at(table, *bucket_of(table, above, name));
	while (entry && !(entry->parent == above && esc_str_eq(esc_entry_name(entry), name)))
		entry = esc_at(table, entry->next_in_bucket);
	return entry;
}

struct esc_entry *esc_entry_at_path(const struct esc_table *table, struct esc_str path) {
	struct esc_entry *entry = esc_entry_find(table, NULL, ESC_STR(""));
	while (entry && path.len) {
		struct esc_str name;
		esc_str_cut(path, '/', &name, &path);
		entry = name.len ? esc_entry_find(table, entry, name) : entry;
	}
	return entry;
}

void esc_entry_link(struct esc_table *table, struct esc_entry *entry) {
	struct esc_entry *parent = esc_at(table, entry->parent);
	if (parent) {
		entry->next_sibling = parent->first_child;
		parent->first_child = esc_offset_of(table, entry);
	}
	(void)make_room(table); /* a crowded bucket is only slower */
	if (table->roots->bucket_count)
		link_bucket(table, entry);
	table->roots->entry_count++;
}

struct esc_entry *esc_entry_add(struct esc_table *table, struct esc_entry *parent,
				struct esc_str path, enum esc_role role, bool is_holder) {
	size_t size = sizeof(struct esc_entry) + path.len + 1;
	struct esc_entry *entry = esc_shm_alloc(table->pool, size);
	if (!entry)
		return NULL;
	esc_offset self = esc_offset_of(table, entry);
	if (is_holder) {
		entry->holder = self;
		entry->rule =
			esc_offset_of(table, esc_shm_alloc(table->pool, sizeof(struct esc_rule)));
		if (!entry->rule) {
			esc_shm_free(table->pool, entry, size);
			return NULL;
		}
	}
	memcpy(entry->path, path.ptr, path.len);
	entry->path_len = entry->name_len = (uint32_t)path.len;
	entry->state.ino = ++table->roots->last_ino;
	if (parent) {
		entry->holder = is_holder ? self : parent->holder;
		entry->name_len -= parent->path_len + (parent->path_len > 0);
		entry->depth = parent->depth + 1;
		entry->parent = esc_offset_of(table, parent);
	}
	entry->role = role;
	esc_shm_publish(table->pool, entry, ESC_BLOCK_ENTRY);
	esc_entry_link(table, entry);
	return entry;
}

void esc_entry_remove(struct esc_table *table, esc_offset *link) {
	struct esc_entry *entry = esc_at(table, *link);
	esc_offset *chain = bucket_of(table, entry->parent, esc_entry_name(entry));
	while (*chain != *link)
		chain = &((struct esc_entry *)esc_at(table, *chain))->next_in_bucket;
	*chain = entry->next_in_bucket;
	*link = entry->next_sibling;
	table->roots->entry_count--;
	esc_shm_free(table->pool, entry, sizeof(*entry) + entry->path_len + 1);
}

struct esc_str esc_path_in(const struct esc_entry *directory, struct esc_str name,
			   struct esc_arena *arena) {
	return esc_arena_printf(arena, "%s%s%.*s", directory->path, directory->path_len ? "/" : "",
				(int)name.len, name.ptr);
}

struct esc_rule *esc_entry_rule(const struct esc_table *table, const struct esc_entry *entry) {
	const struct esc_entry *holder = esc_at(table, entry->holder);
	return esc_at(table, holder->rule);
}

uint64_t esc_entry_generation(const struct esc_table *table, const struct esc_entry *entry) {
	return esc_entry_rule(table, entry)->generation + entry->rights_changes;
}

bool esc_entry_is_holder(const struct esc_table *table, const struct esc_entry *entry) {
	return entry->holder == esc_offset_of(table, entry);
}

void esc_entry_mark_dirty(struct esc_table *table, struct esc_entry *entry, enum esc_dirty dirty) {
	if (entry->dirty == ESC_CLEAN) {
		entry->next_dirty = table->roots->dirty;
		table->roots->dirty = esc_offset_of(table, entry);
	}
	if (dirty > entry->dirty)
		entry->dirty = dirty;
}
