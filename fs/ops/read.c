/* READ and READDIR. Both serve the bytes that the open kept, and never ask the service.
 *
 * A bind-mounted file has one inode for all its contents, and so one size and one page cache in the
 * kernel. Where either would give a handle something other than its own bytes, the read fails. */
#include "fs/ops/ops.h"
#include "fs/shm/write_buffer.h"

enum {
	DOT_NAMES = 2, /* . and .. come before the offsets of a listing */
	DIRENTS_BYTES_MAX = 32 * 1024,
	PAGE_BYTES_MIN = 4096,
};

/* The d_ino of a name that has not been looked up. readdir(3) would skip a name with 0. */
#define UNKNOWN_INO 0xffffffff

static void reply_part(fuse_req_t req, struct esc_str bytes, size_t size, off_t offset) {
	bytes = esc_str_from(bytes, ESC_MIN((size_t)offset, bytes.len));
	size = ESC_MIN(size, bytes.len);
	/* Fault the pages in now. If this process is killed while the kernel handles a page fault
	 * in the reply, the kernel fails the read. */
	for (size_t at = 0; size && at < size + PAGE_BYTES_MIN; at += PAGE_BYTES_MIN)
		(void)*(const volatile char *)&bytes.ptr[ESC_MIN(at, size - 1)];
	fuse_reply_buf(req, bytes.ptr, size);
}

static bool size_has_changed(struct esc_table *table, const struct esc_handle *handle) {
	ESC_LOCKED(&table->mutex);
	const struct esc_inode *inode = esc_at(table, handle->inode);
	if (!inode->pinned || handle->buffer || inode->state.type != ESC_REGULAR)
		return false;
	return inode->state.size != esc_blob_bytes(table, handle->opened).len;
}

int esc_check_handle_size(struct esc_fs *fs, const struct fuse_file_info *info) {
	const struct esc_handle *handle = esc_at(&fs->table, (esc_offset)info->fh);
	return handle && size_has_changed(&fs->table, handle) ? -ESTALE : 0;
}

void esc_fuse_read(fuse_req_t req, fuse_ino_t id, size_t size, off_t offset,
		   struct fuse_file_info *info) {
	(void)id;
	struct esc_table *table = &esc_fs_of(req)->table;
	const struct esc_handle *handle = esc_at(table, (esc_offset)info->fh);
	if (handle->buffer) {
		ESC_LOCKED(&table->mutex);
		reply_part(req, esc_write_buffer_bytes(table, esc_at(table, handle->buffer)), size,
			   offset);
		return;
	}
	/* Only a READ that fills the page cache has no lock owner. With direct I/O, that is a
	 * private mmap's. */
	bool would_mix_pages = handle->bypasses_cache && !info->lock_owner;
	if (!handle->opened)
		esc_reply_status(req, -EIO);
	else if (would_mix_pages || size_has_changed(table, handle))
		esc_reply_status(req, -ESTALE);
	else
		reply_part(req, esc_blob_bytes(table, handle->opened), size, offset);
}

static uint64_t ino_of(const struct esc_entry *entry) {
	return entry ? entry->state.ino : UNKNOWN_INO;
}

/* Moves the position past the name. */
static bool next_name(const struct esc_table *table, const struct esc_entry *directory,
		      struct esc_str listing, size_t *position, struct esc_listed *ret,
		      uint64_t *ret_ino) {
	if (*position < DOT_NAMES) {
		bool up = (*position)++;
		*ret = (struct esc_listed){ ESC_DIRECTORY, up ? ".." : "." };
		*ret_ino = up ? ino_of(esc_at(table, directory->parent)) : directory->state.ino;
		return true;
	}
	size_t offset = *position - DOT_NAMES;
	if (!esc_listing_next(listing, &offset, ret))
		return false;
	*position = offset + DOT_NAMES;
	*ret_ino = ino_of(esc_entry_find(table, directory, esc_str_of(ret->name)));
	return true;
}

static size_t fill(fuse_req_t req, const struct esc_entry *directory,
		   const struct esc_handle *handle, size_t position, char *room, size_t size) {
	struct esc_table *table = &esc_fs_of(req)->table;
	ESC_LOCKED(&table->mutex);
	uint64_t ino;
	struct esc_str listing = esc_blob_bytes(table, handle->opened);
	size_t used = 0;
	for (struct esc_listed listed;
	     next_name(table, directory, listing, &position, &listed, &ino);) {
		struct stat status = { .st_ino = ino, .st_mode = esc_type_bits(listed.type) };
		size_t needed = fuse_add_direntry(req, room + used, size - used, listed.name,
						  &status, (off_t)position);
		if (needed > size - used)
			break;
		used += needed;
	}
	return used;
}

void esc_fuse_readdir(fuse_req_t req, fuse_ino_t id, size_t size, off_t offset,
		      struct fuse_file_info *info) {
	struct esc_fs *fs = esc_fs_of(req);
	char room[DIRENTS_BYTES_MAX];
	const struct esc_handle *handle = esc_at(&fs->table, (esc_offset)info->fh);
	fuse_reply_buf(req, room,
		       fill(req, esc_fs_entry(fs, id), handle, (size_t)offset, room,
			    ESC_MIN(size, sizeof(room))));
}
