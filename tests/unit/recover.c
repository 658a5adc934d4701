/* A process is killed at random points of its work on a table, and another carries on. */
#include "fs/shm/shared.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/file.h"
#include "fs/shm/retry.h"
#include "fs/shm/write_buffer.h"
#include "tests/unit/check.h"

enum {
	KILLS = 300,
	NAMES = 600, /* enough for the buckets to grow */
};

#define BYTES ESC_STR("the bytes of a file")

static struct esc_entry *entry_named(struct esc_table *table, struct esc_entry *root, uint32_t n) {
	char name[16];
	snprintf(name, sizeof(name), "%u", n);
	struct esc_entry *entry = esc_entry_find(table, root, esc_str_of(name));
	return entry ? entry : esc_entry_add(table, root, esc_str_of(name), ESC_FIXED, n % 50 == 0);
}

static struct esc_handle *open_file(struct esc_table *table, struct esc_entry *entry) {
	struct esc_state state = { ESC_REGULAR, .mtime = test_random(3) };
	struct esc_inode *inode = esc_inode_look_up(table, entry, &state);
	esc_offset blob = esc_blob_copy(table, BYTES);
	esc_blob_assign(table, &entry->content, blob);
	struct esc_handle *handle = esc_handle_open(table, inode, blob, 0);
	esc_blob_assign(table, &blob, 0);
	return handle;
}

static void close_file(struct esc_table *table, struct esc_handle *handle) {
	struct esc_inode *inode = esc_at(table, handle->inode);
	esc_inode_forget(table, inode, inode->lookups);
	esc_handle_close(table, handle);
}

static void edit(struct esc_table *table, struct esc_entry *directory) {
	struct esc_caller creator = { .exe = "vi", .groups = &(gid_t){ 0 }, .group_count = 1 };
	struct esc_write_buffer *buffer;
	CHECK(esc_write_buffer_new(table, directory, ESC_STR("s"), ESC_SCRATCH, &creator,
				   &buffer) == 0);
	struct esc_inode *inode = esc_write_buffer_look_up(table, buffer);
	esc_scratch_link(table, buffer, ESC_STR("s"));
	esc_write_buffer_release(table, buffer);
	for (int i = 0; i < 3; i++)
		CHECK(esc_write_buffer_put(table, buffer, test_random(20000), BYTES) == 0);
	esc_scratch_unlink(table, buffer);
	esc_inode_forget(table, inode, 1);
}

_Noreturn static void work(struct esc_table *table, struct esc_entry *root, int started) {
	for (esc_fd_close(&started);;) {
		struct esc_entry *entry = entry_named(table, root, 1 + test_random(NAMES));
		struct esc_handle *handle = open_file(table, entry);
		CHECK(esc_retry_add(table, 1, esc_at(table, handle->inode), 0));
		struct esc_retry *retry = esc_retry_find(table, 1, entry);
		esc_retry_set_handle(table, retry, open_file(table, entry));
		esc_inode_forget(
			table,
			esc_at(table, ((struct esc_handle *)esc_at(table, retry->handle))->inode),
			1);
		edit(table, entry);
		esc_retry_remove(table, retry);
		close_file(table, handle);
	}
}

static void work_until_killed(struct esc_table *table, struct esc_entry *root) {
	int ends[2], status;
	CHECK(pipe(ends) == 0);
	pid_t child = fork();
	if (child == 0)
		work(table, root, ends[1]);
	close(ends[1]);
	CHECK(child > 0 && read(ends[0], &status, 1) == 0);
	close(ends[0]);
	usleep(test_random(500));
	kill(child, SIGKILL);
	CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status) &&
	      WTERMSIG(status) == SIGKILL);
}

static size_t count_of(const struct esc_table *table, enum esc_block_kind kind) {
	size_t count = 0;
	for (esc_offset at = 0; (at = esc_shm_next(table->shm, at, kind));)
		count++;
	return count;
}

/* As the kernel would, in time. */
static void let_go(struct esc_table *table, const struct esc_handle *kept) {
	while (table->super->retries)
		esc_retry_remove(table, esc_at(table, table->super->retries));
	for (esc_offset at = 0; (at = esc_shm_next(table->shm, at, ESC_BLOCK_HANDLE));)
		if (esc_at(table, at) != kept)
			esc_handle_close(table, esc_at(table, at));
	for (esc_offset at = 0; (at = esc_shm_next(table->shm, at, ESC_BLOCK_WRITE_BUFFER));)
		esc_scratch_unlink(table, esc_at(table, at));
	for (esc_offset at = 0; (at = esc_shm_next(table->shm, at, ESC_BLOCK_INODE));)
		esc_inode_forget(table, esc_at(table, at), UINT64_MAX);
}

TEST(a_table_is_whole_after_a_kill_at_any_point) {
	struct esc_shared *shared;
	ESC_FD(fd) = -1;
	CHECK(esc_shared_new(&shared, &fd, &(struct esc_err){ 0 }) == 0);
	struct esc_table table = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
				   esc_shared_heap(shared), &shared->super };
	struct esc_entry *root = esc_entry_add(&table, NULL, ESC_STR(""), ESC_FIXED, true);
	struct esc_handle *kept = open_file(&table, entry_named(&table, root, 0));
	esc_blob_assign(&table, &entry_named(&table, root, 0)->content, 0);

	size_t leftovers = 0;
	for (int turn = 0; turn < KILLS; turn++) {
		work_until_killed(&table, root);
		esc_table_recover(&table);
		leftovers += count_of(&table, ESC_BLOCK_HANDLE) - 1;
		let_go(&table, kept);

		size_t entries = 1, policies = 1;
		for (const struct esc_entry *entry = esc_at(&table, root->first_child); entry;
		     entry = esc_at(&table, entry->next_sibling), entries++) {
			CHECK(esc_entry_find(&table, root, esc_entry_name(entry)) == entry);
			policies += entry->cached_policy != 0;
		}
		const struct esc_inode *inode = esc_at(&table, kept->inode);
		CHECK(inode->handles == 1 &&
		      esc_str_eq(esc_blob_bytes(&table, inode->content), BYTES));
		CHECK(count_of(&table, ESC_BLOCK_ENTRY) == entries && shared->super.usage == 0);
		CHECK(count_of(&table, ESC_BLOCK_INODE) == 1 &&
		      count_of(&table, ESC_BLOCK_WRITE_BUFFER) == 0);
		CHECK(count_of(&table, ESC_BLOCK_PLAIN) ==
		      policies + 2); /* the buckets, and those bytes */
	}
	CHECK(leftovers > 0);
	esc_shared_free(shared);
}
