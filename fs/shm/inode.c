/* The inodes and handles of table.h. */
#include <linux/fuse.h>

#include "fs/shm/write_buffer.h"

enum {
	/* Smaller blobs are free of charge: the descriptor costs the kernel about as much. */
	COUNTED_BYTES_MIN = 4096
};

/* A node id is a sequence number above the inode's offset. It is never reused, and needs no
 * search. */
struct esc_inode *esc_inode_by_id(const struct esc_table *table, uint64_t id) {
	return esc_at(table,
		      id == FUSE_ROOT_ID ? table->super->root : id % (1U << ESC_SHM_OFFSET_BITS));
}

static bool matches_state(const struct esc_inode *inode, const struct esc_state *state) {
	if (inode->state.type != state->type || inode->pinned)
		return false;
	return state->type == ESC_DIRECTORY || inode->state.mtime == state->mtime;
}

struct esc_inode *esc_inode_find(const struct esc_table *table, const struct esc_entry *entry,
				 const struct esc_state *state) {
	struct esc_inode *inode = esc_at(table, entry->inodes);
	while (inode && !matches_state(inode, state))
		inode = esc_at(table, inode->next);
	return inode;
}

struct esc_inode *esc_inode_of_directory(const struct esc_table *table,
					 const struct esc_entry *entry) {
	return entry ? esc_inode_find(table, entry, &(struct esc_state){ .type = ESC_DIRECTORY })
		     : NULL;
}

bool esc_inode_is_current(const struct esc_table *table, const struct esc_inode *inode) {
	const struct esc_entry *entry = esc_at(table, inode->entry);
	return matches_state(inode, &entry->state);
}

bool esc_inode_is_behind(const struct esc_inode *inode, const struct esc_state *state) {
	return inode->state.type == ESC_REGULAR && state->type == ESC_REGULAR &&
	       inode->state.mtime < state->mtime;
}

struct esc_inode *esc_inode_new(struct esc_table *table, const struct esc_entry *entry,
				const struct esc_state *state) {
	struct esc_inode *inode = esc_shm_alloc(table->shm, sizeof(*inode));
	if (!inode)
		return NULL;
	*inode = (struct esc_inode){
		.id = ++table->super->last_inode_seq << ESC_SHM_OFFSET_BITS |
		      esc_offset_of(table, inode),
		.entry = esc_offset_of(table, entry),
		.state = *state,
		.generation = esc_entry_generation(table, entry),
	};
	esc_shm_publish(table->shm, inode, ESC_BLOCK_INODE);
	return inode;
}

void esc_inode_link(struct esc_table *table, struct esc_inode *inode) {
	esc_offset *link = &((struct esc_entry *)esc_at(table, inode->entry))->inodes;
	for (struct esc_inode *other; (other = esc_at(table, *link)) && other->id > inode->id;)
		link = &other->next;
	inode->next = *link;
	*link = esc_offset_of(table, inode);
}

/* The mtime identifies the content, so it is written last in case the worker is killed here. */
void esc_inode_update(struct esc_inode *inode, const struct esc_state *state) {
	inode->size_is_stale = true;
	inode->state.size = state->size;
	inode->state.ino = state->ino;
	esc_compiler_barrier();
	inode->state.mtime = state->mtime;
}

bool esc_inode_is_used(const struct esc_inode *inode) {
	return inode->lookups || inode->handles || inode->id == FUSE_ROOT_ID;
}

struct esc_inode *esc_inode_look_up(struct esc_table *table, struct esc_entry *entry,
				    const struct esc_state *state) {
	struct esc_inode *inode = esc_inode_find(table, entry, state);
	if (!inode && (inode = esc_inode_new(table, entry, state)))
		esc_inode_link(table, inode);
	if (inode) {
		inode->lookups++;
		inode->named = true;
	}
	return inode;
}

static void unlist(struct esc_table *table, const struct esc_inode *inode) {
	struct esc_entry *entry = esc_at(table, inode->entry);
	esc_offset *link = &entry->inodes;
	while (*link != esc_offset_of(table, inode))
		link = &((struct esc_inode *)esc_at(table, *link))->next;
	*link = inode->next;
	if (entry->inodes)
		return;
	esc_blob_assign(table, &entry->content, 0);
	esc_blob_assign(table, &entry->dir_snapshot, 0);
}

static void free_if_unused(struct esc_table *table, struct esc_inode *inode) {
	if (esc_inode_is_used(inode))
		return;
	struct esc_write_buffer *buffer = esc_at(table, inode->buffer);
	if (buffer)
		buffer->inode = 0;
	else
		unlist(table, inode);
	esc_write_buffer_release(table, buffer);
	esc_shm_free(table->shm, inode, sizeof(*inode));
}

void esc_inode_forget(struct esc_table *table, struct esc_inode *inode, uint64_t lookups) {
	inode->lookups -= ESC_MIN(lookups, inode->lookups);
	free_if_unused(table, inode);
}

bool esc_blob_open(struct esc_table *table, esc_offset blob, uid_t uid) {
	struct esc_blob *it = esc_at(table, blob);
	if (!it || it->len < COUNTED_BYTES_MIN)
		return true;
	if (!it->handles && esc_quota_charge(table, uid, ESC_FOR_OPEN_FILES, it->len) < 0)
		return false;
	it->charged_uid = it->handles++ ? it->charged_uid : uid;
	return true;
}

static void close_blob(struct esc_table *table, esc_offset blob) {
	struct esc_blob *it = esc_at(table, blob);
	if (it && it->handles && --it->handles == 0)
		(void)esc_quota_charge(table, it->charged_uid, ESC_FOR_OPEN_FILES,
				       -(int64_t)it->len);
}

void esc_handle_count(struct esc_table *table, const struct esc_handle *handle) {
	struct esc_inode *inode = esc_at(table, handle->inode);
	inode->handles++;
	if (handle->bypasses_cache)
		return;
	inode->cache_users++;
	if (handle->opened) /* it is 0 if a worker died while closing the handle */
		inode->cached_blob = handle->opened;
}

struct esc_handle *esc_handle_open(struct esc_table *table, struct esc_inode *inode,
				   esc_offset content, uid_t uid) {
	bool is_directory = inode->state.type == ESC_DIRECTORY;
	if (!is_directory && inode->handles)
		content = inode->content;
	if (!esc_blob_open(table, content, uid))
		return NULL;
	struct esc_handle *handle = esc_shm_alloc(table->shm, sizeof(*handle));
	if (!handle) {
		close_blob(table, content);
		return NULL;
	}
	handle->inode = esc_offset_of(table, inode);
	esc_blob_assign(table, &handle->opened, content);
	if (!is_directory)
		esc_blob_assign(table, &inode->content, content);
	handle->bypasses_cache =
		!is_directory && inode->cache_users && inode->cached_blob != content;
	esc_handle_count(table, handle);
	esc_shm_publish(table->shm, handle, ESC_BLOCK_HANDLE);
	return handle;
}

void esc_handle_close(struct esc_table *table, struct esc_handle *handle) {
	if (!handle)
		return;
	struct esc_inode *inode = esc_at(table, handle->inode);
	inode->cache_users -= !handle->bypasses_cache;
	close_blob(table, handle->opened);
	esc_blob_assign(table, &handle->opened, 0);
	esc_write_buffer_close(table, esc_at(table, handle->buffer));
	esc_shm_free(table->shm, handle, sizeof(*handle));
	if (--inode->handles)
		return;
	esc_blob_assign(table, &inode->content, 0);
	if (inode->pinned)
		pthread_cond_broadcast(&table->released);
	free_if_unused(table, inode);
}
