/* Repairs the table that the previous worker left, perhaps halfway through a change. */

#include "fs/shm/retry.h"
#include "fs/shm/write_buffer.h"

/* Returns the block that a field points at. A block of another kind was being freed: clears the
 * field. */
static void *follow(struct esc_table *table, esc_offset *field, enum esc_block_kind kind) {
	if (*field && esc_shm_kind(table->shm, *field) != kind)
		*field = 0;
	return esc_at(table, *field);
}

static void ref_blob(struct esc_table *table, esc_offset offset) {
	struct esc_blob *blob = esc_at(table, offset);
	if (blob && esc_shm_mark(table->shm, blob))
		blob->refs = blob->handles = 0;
	if (blob)
		blob->refs++;
}

/* File and record versions are reset, since they were counted by the other process. */
static void reset_entry(struct esc_table *table, void *block) {
	struct esc_entry *entry = block;
	entry->first_child = entry->next_dirty = entry->inodes = entry->scratch = entry->content =
		0;
	entry->dirty = ESC_CLEAN;
	entry->resolutions = 0;
	entry->version = (struct esc_file_version){ 0 };
	ref_blob(table, entry->dir_snapshot);
	struct esc_cached_policy *cached_policy = esc_at(table, entry->cached_policy);
	if (cached_policy) {
		esc_shm_mark(table->shm, cached_policy);
		cached_policy->record_version = 0;
	}
}

static void link_entry(struct esc_table *table, void *block) {
	esc_entry_link(table, block);
}

static void reset_write_buffer(struct esc_table *table, void *block) {
	struct esc_write_buffer *buffer = block;
	ref_blob(table, buffer->groups);
	ref_blob(table, buffer->exe);
	esc_write_buffer_recover(table, buffer);
}

static void reset_inode(struct esc_table *table, void *block) {
	struct esc_inode *inode = block;
	inode->handles = inode->cache_users = 0;
	inode->attr_lease = ESC_ANY_LEASE;
	if (inode->buffer && !follow(table, &inode->buffer, ESC_BLOCK_WRITE_BUFFER))
		inode->lookups = 0;
}

static void count_handle(struct esc_table *table, void *block) {
	struct esc_handle *handle = block;
	const struct esc_blob *opened = esc_at(table, handle->opened);
	ref_blob(table, handle->opened);
	if (opened)
		(void)esc_blob_open(table, handle->opened, opened->charged_uid);
	esc_handle_count(table, handle);
	struct esc_write_buffer *buffer = follow(table, &handle->buffer, ESC_BLOCK_WRITE_BUFFER);
	if (buffer) {
		buffer->refs++;
		buffer->handles++;
		buffer->incomplete |= table->super->lost_write && handle->writes;
	}
}

static void link_inode(struct esc_table *table, void *block) {
	struct esc_inode *inode = block;
	if (!esc_inode_is_used(inode)) {
		esc_shm_unmark(table->shm, inode);
		return;
	}
	if (!inode->handles)
		inode->content = 0;
	ref_blob(table, inode->content);
	struct esc_write_buffer *buffer = esc_at(table, inode->buffer);
	if (buffer) {
		buffer->inode = esc_offset_of(table, inode);
		buffer->refs++;
	} else {
		esc_inode_link(table, inode);
	}
}

static void release_write_buffer(struct esc_table *table, void *block) {
	esc_write_buffer_release(table, block);
}

static void link_retry(struct esc_table *table, void *block) {
	struct esc_retry *retry = block;
	(void)follow(table, &retry->handle, ESC_BLOCK_HANDLE);
	retry->next = table->super->retries;
	table->super->retries = esc_offset_of(table, retry);
}

void esc_table_recover(struct esc_table *table) {
	static const struct {
		enum esc_block_kind kind;
		void (*visit)(struct esc_table *table, void *block);
	} passes[] = {
		{ ESC_BLOCK_ENTRY, reset_entry },
		{ ESC_BLOCK_ENTRY, link_entry },
		{ ESC_BLOCK_WRITE_BUFFER, reset_write_buffer },
		{ ESC_BLOCK_INODE, reset_inode },
		{ ESC_BLOCK_HANDLE, count_handle },
		{ ESC_BLOCK_INODE, link_inode },
		{ ESC_BLOCK_WRITE_BUFFER, release_write_buffer },
		{ ESC_BLOCK_RETRY, link_retry },
	};
	struct esc_superblock *super = table->super;
	super->buckets = super->dirty = super->retries = super->usage = 0;
	super->bucket_count = super->entry_count = 0;
	esc_shm_begin_recovery(table->shm);
	for (size_t i = 0; i < ESC_COUNT(passes); i++)
		for (esc_offset at = 0; (at = esc_shm_next(table->shm, at, passes[i].kind));)
			passes[i].visit(table, esc_at(table, at));
	esc_shm_end_recovery(table->shm);
	super->lost_write = false;
}
