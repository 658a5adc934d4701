/* The blobs and entries of table.h. */
#include "fs/shm/table.h"

enum {
	BUCKETS_MIN = 256
};

struct esc_blob *esc_blob_new(struct esc_table *table, size_t len) {
	struct esc_blob *blob = esc_shm_alloc(table->shm, sizeof(*blob) + len);
	if (blob)
		*blob = (struct esc_blob){ .refs = 1, .len = (uint32_t)len };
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
		new->refs++;
	*field = blob;
	if (old && --old->refs == 0)
		esc_shm_free(table->shm, old, sizeof(*old) + old->len);
}

struct esc_str esc_blob_bytes(const struct esc_table *table, esc_offset blob) {
	const struct esc_blob *found = esc_at(table, blob);
	return found ? (struct esc_str){ found->bytes, found->len } : ESC_STR("");
}

static esc_offset *bucket_of(const struct esc_table *table, esc_offset parent,
			     struct esc_str name) {
	esc_offset *buckets = esc_at(table, table->super->buckets);
	return &buckets[(esc_str_hash(name) + parent * UINT64_C(40503)) %
			table->super->bucket_count];
}

static void link_bucket(struct esc_table *table, struct esc_entry *entry) {
	esc_offset *bucket = bucket_of(table, entry->parent, esc_entry_name(entry));
	entry->next_in_bucket = *bucket;
	*bucket = esc_offset_of(table, entry);
}

static bool grow_buckets(struct esc_table *table) {
	struct esc_superblock *super = table->super;
	esc_offset *old = esc_at(table, super->buckets);
	uint32_t old_count = super->bucket_count;
	if (super->entry_count < old_count)
		return true;
	uint32_t count = ESC_MAX(2 * old_count, BUCKETS_MIN);
	esc_offset *buckets = esc_shm_alloc(table->shm, count * sizeof(*buckets));
	if (!buckets)
		return false;
	super->buckets = esc_offset_of(table, buckets);
	super->bucket_count = count;
	if (!old)
		return true;
	for (uint32_t i = 0; i < old_count; i++) {
		for (struct esc_entry *entry; (entry = esc_at(table, old[i]));) {
			old[i] = entry->next_in_bucket;
			link_bucket(table, entry);
		}
	}
	esc_shm_free(table->shm, old, old_count * sizeof(*old));
	return true;
}

struct esc_entry *esc_entry_find(const struct esc_table *table, const struct esc_entry *parent,
				 struct esc_str name) {
	if (!table->super->bucket_count)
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
	(void)grow_buckets(table); /* a crowded bucket is only slower */
	if (table->super->bucket_count)
		link_bucket(table, entry);
	table->super->entry_count++;
}

struct esc_entry *esc_entry_add(struct esc_table *table, struct esc_entry *parent,
				struct esc_str path, enum esc_role role, bool owns_policy) {
	size_t size = sizeof(struct esc_entry) + path.len + 1;
	struct esc_entry *entry = esc_shm_alloc(table->shm, size);
	if (!entry)
		return NULL;
	esc_offset self = esc_offset_of(table, entry);
	if (owns_policy) {
		entry->policy_owner = self;
		entry->cached_policy = esc_offset_of(
			table, esc_shm_alloc(table->shm, sizeof(struct esc_cached_policy)));
		if (!entry->cached_policy) {
			esc_shm_free(table->shm, entry, size);
			return NULL;
		}
	}
	memcpy(entry->path, path.ptr, path.len);
	entry->path_len = entry->name_len = (uint32_t)path.len;
	entry->state.ino = ++table->super->last_ino;
	if (parent) {
		entry->policy_owner = owns_policy ? self : parent->policy_owner;
		entry->name_len -= parent->path_len + (parent->path_len > 0);
		entry->depth = parent->depth + 1;
		entry->parent = esc_offset_of(table, parent);
	}
	entry->role = role;
	esc_shm_publish(table->shm, entry, ESC_BLOCK_ENTRY);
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
	table->super->entry_count--;
	esc_shm_free(table->shm, entry, sizeof(*entry) + entry->path_len + 1);
}

struct esc_str esc_path_in(const struct esc_entry *directory, struct esc_str name,
			   struct esc_arena *arena) {
	return esc_arena_printf(arena, "%s%s%.*s", directory->path, directory->path_len ? "/" : "",
				(int)name.len, name.ptr);
}

struct esc_cached_policy *esc_entry_policy(const struct esc_table *table,
					   const struct esc_entry *entry) {
	const struct esc_entry *policy_owner = esc_at(table, entry->policy_owner);
	return esc_at(table, policy_owner->cached_policy);
}

uint64_t esc_entry_generation(const struct esc_table *table, const struct esc_entry *entry) {
	return esc_entry_policy(table, entry)->generation + entry->rights_changes;
}

bool esc_entry_owns_policy(const struct esc_table *table, const struct esc_entry *entry) {
	return entry->policy_owner == esc_offset_of(table, entry);
}

void esc_entry_mark_dirty(struct esc_table *table, struct esc_entry *entry, enum esc_dirty dirty) {
	if (entry->dirty == ESC_CLEAN) {
		entry->next_dirty = table->super->dirty;
		table->super->dirty = esc_offset_of(table, entry);
	}
	if (dirty > entry->dirty)
		entry->dirty = dirty;
}
