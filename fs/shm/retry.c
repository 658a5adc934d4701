#include "fs/shm/retry.h"

#include "core/base/clock.h"

#define LIFETIME (10 * ESC_SECOND)

static uint64_t generations_above(const struct esc_table *table, const struct esc_inode *inode) {
	uint64_t sum = 0;
	for (const struct esc_entry *entry = esc_at(table, inode->entry); entry;
	     entry = esc_at(table, entry->parent))
		sum += esc_entry_generation(table, entry);
	return sum;
}

void esc_retry_set_inode(const struct esc_table *table, struct esc_retry *retry,
			 const struct esc_inode *inode) {
	retry->inode = inode->id;
	retry->generations = generations_above(table, inode);
}

bool esc_retry_expects(const struct esc_table *table, const struct esc_retry *retry,
		       const struct esc_inode *inode) {
	return retry->inode == inode->id && retry->generations == generations_above(table, inode);
}

bool esc_retry_add(struct esc_table *table, pid_t tid, const struct esc_inode *refused,
		   int64_t since) {
	struct esc_retry *retry = esc_shm_alloc(table->shm, sizeof(*retry));
	if (!retry)
		return false;
	*retry = (struct esc_retry){
		.next = table->super->retries,
		.entry = refused->entry,
		.tid = tid,
		.since = since,
		.deadline = esc_clock_monotonic() + LIFETIME,
	};
	esc_retry_set_inode(table, retry, refused);
	esc_shm_publish(table->shm, retry, ESC_BLOCK_RETRY);
	table->super->retries = esc_offset_of(table, retry);
	return true;
}

struct esc_retry *esc_retry_find(struct esc_table *table, pid_t tid,
				 const struct esc_entry *entry) {
	for (struct esc_retry *retry = esc_at(table, table->super->retries), *next; retry;
	     retry = next) {
		next = esc_at(table, retry->next);
		if (retry->deadline < esc_clock_monotonic())
			esc_retry_remove(table, retry);
		else if (retry->tid == tid && retry->entry == esc_offset_of(table, entry))
			return retry;
	}
	return NULL;
}

void esc_retry_set_handle(struct esc_table *table, struct esc_retry *retry,
			  struct esc_handle *handle) {
	esc_handle_close(table, esc_at(table, retry->handle));
	retry->handle = esc_offset_of(table, handle);
}

void esc_retry_remove(struct esc_table *table, struct esc_retry *retry) {
	if (!retry)
		return;
	esc_offset *link = &table->super->retries;
	while (*link != esc_offset_of(table, retry))
		link = &((struct esc_retry *)esc_at(table, *link))->next;
	*link = retry->next;
	esc_retry_set_handle(table, retry, NULL);
	esc_shm_free(table->shm, retry, sizeof(*retry));
}
