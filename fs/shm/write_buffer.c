#include "fs/shm/write_buffer.h"

#include "core/base/clock.h"

enum {
	/* Twice the largest definition, for an editor's swap file. */
	SCRATCH_BYTES_MAX = 2 * ESC_DEFINITION_BYTES_MAX,
	/* The charge for an empty buffer, which bounds the number of buffers too. */
	WRITE_BUFFER_COST = ESC_WRITE_BUFFERS_QUOTA / 1024,
	CAPACITY_MIN = 4096,
};

static int charge(struct esc_table *table, uid_t uid, int64_t bytes) {
	return esc_quota_charge(table, uid, ESC_FOR_WRITE_BUFFERS, bytes);
}

static esc_offset copy(struct esc_table *table, const void *bytes, size_t len) {
	return bytes ? esc_blob_copy(table, (struct esc_str){ bytes, len }) : 0;
}

static void set_name(struct esc_write_buffer *buffer, struct esc_str name) {
	memmove(buffer->name, name.ptr, name.len);
	buffer->name[name.len] = '\0';
}

void esc_write_buffer_set_target(struct esc_table *table, struct esc_write_buffer *buffer,
				 const struct esc_entry *directory, struct esc_str name,
				 enum esc_role role) {
	buffer->role = role;
	buffer->directory = esc_offset_of(table, directory);
	set_name(buffer, name);
}

int esc_write_buffer_new(struct esc_table *table, const struct esc_entry *directory,
			 struct esc_str name, enum esc_role role, const struct esc_caller *creator,
			 struct esc_write_buffer **ret) {
	int rc = name.len > ESC_FILENAME_BYTES_MAX ? -ENAMETOOLONG
						   : charge(table, creator->uid, WRITE_BUFFER_COST);
	if (rc < 0)
		return rc;
	struct esc_write_buffer *buffer = esc_shm_alloc(table->shm, sizeof(*buffer));
	if (!buffer) {
		charge(table, creator->uid, -WRITE_BUFFER_COST);
		return -ENOMEM;
	}
	*buffer = (struct esc_write_buffer){
		.refs = 1,
		.cost = WRITE_BUFFER_COST,
		.state = { .type = ESC_REGULAR,
			   .ino = ++table->super->last_ino,
			   .mtime = esc_clock_wall() },
		.uid = creator->uid,
		.gid = creator->gid,
		.pid = creator->pid,
		.groups = copy(table, creator->groups, creator->group_count * sizeof(gid_t)),
		.exe = copy(table, creator->exe, creator->exe ? strlen(creator->exe) + 1 : 0),
	};
	esc_write_buffer_set_target(table, buffer, directory, name, role);
	if (creator->groups && !buffer->groups) { /* a group may be what denies access */
		esc_write_buffer_release(table, buffer);
		return -ENOMEM;
	}
	esc_shm_publish(table->shm, buffer, ESC_BLOCK_WRITE_BUFFER);
	*ret = buffer;
	return 0;
}

static void empty(struct esc_table *table, struct esc_write_buffer *buffer) {
	if (buffer->cost)
		charge(table, buffer->uid, -buffer->cost);
	char *bytes = esc_at(table, buffer->bytes);
	uint32_t capacity = buffer->capacity;
	buffer->cost = buffer->bytes = buffer->capacity = buffer->state.size = 0;
	if (bytes)
		esc_shm_free(table->shm, bytes, capacity);
}

void esc_write_buffer_close(struct esc_table *table, struct esc_write_buffer *buffer) {
	if (buffer && --buffer->handles == 0 && buffer->role != ESC_SCRATCH)
		empty(table, buffer);
	esc_write_buffer_release(table, buffer);
}

void esc_write_buffer_release(struct esc_table *table, struct esc_write_buffer *buffer) {
	if (!buffer || --buffer->refs)
		return;
	empty(table, buffer);
	esc_blob_assign(table, &buffer->groups, 0);
	esc_blob_assign(table, &buffer->exe, 0);
	esc_shm_free(table->shm, buffer, sizeof(*buffer));
}

struct esc_str esc_write_buffer_bytes(const struct esc_table *table,
				      const struct esc_write_buffer *buffer) {
	return buffer->bytes ? (struct esc_str){ esc_at(table, buffer->bytes), buffer->state.size }
			     : ESC_STR("");
}

struct esc_caller esc_write_buffer_creator(const struct esc_table *table,
					   const struct esc_write_buffer *buffer) {
	const struct esc_blob *groups = esc_at(table, buffer->groups),
			      *exe = esc_at(table, buffer->exe);
	return (struct esc_caller){
		.uid = buffer->uid,
		.gid = buffer->gid,
		.pid = buffer->pid,
		.exe = exe ? exe->bytes : NULL,
		.groups = groups ? (const void *)groups->bytes : NULL,
		.group_count = groups ? groups->len / sizeof(gid_t) : 0,
	};
}

static int reserve(struct esc_table *table, struct esc_write_buffer *buffer, uint64_t size) {
	if (size > (buffer->role == ESC_SCRATCH ? SCRATCH_BYTES_MAX : ESC_DEFINITION_BYTES_MAX))
		return -EFBIG;
	if (size <= buffer->capacity)
		return 0;
	uint32_t capacity = CAPACITY_MIN;
	while (capacity < size)
		capacity *= 2;
	int rc = charge(table, buffer->uid, capacity - buffer->capacity);
	if (rc < 0)
		return rc;
	char *old = esc_at(table, buffer->bytes), *bytes = esc_shm_alloc(table->shm, capacity);
	if (!bytes) {
		charge(table, buffer->uid, (int64_t)buffer->capacity - capacity);
		return -ENOMEM;
	}
	if (old)
		memcpy(bytes, old, buffer->state.size);
	esc_compiler_barrier();
	buffer->bytes = esc_offset_of(table, bytes);
	if (old)
		esc_shm_free(table->shm, old, buffer->capacity);
	buffer->cost += capacity - buffer->capacity;
	buffer->capacity = capacity;
	return 0;
}

/* The bytes past the end are kept zero, so growing the file leaves a hole of zeros. */
int esc_write_buffer_resize(struct esc_table *table, struct esc_write_buffer *buffer,
			    uint64_t size) {
	int rc = reserve(table, buffer, size);
	buffer->changes++;
	buffer->incomplete = rc < 0 || (buffer->incomplete && size > 0);
	if (rc < 0)
		return rc;
	char *bytes = esc_at(table, buffer->bytes);
	if (bytes && size < buffer->state.size)
		explicit_bzero(bytes + size, buffer->state.size - size);
	buffer->state.size = (uint32_t)size;
	buffer->state.mtime = esc_clock_wall();
	return 0;
}

int esc_write_buffer_put(struct esc_table *table, struct esc_write_buffer *buffer, uint64_t offset,
			 struct esc_str bytes) {
	int rc = esc_write_buffer_resize(table, buffer,
					 ESC_MAX(offset + bytes.len, buffer->state.size));
	char *room = esc_at(table, buffer->bytes);
	if (rc == 0 && room)
		memcpy(room + offset, bytes.ptr, bytes.len);
	return rc;
}

struct esc_write_buffer *esc_scratch_find(const struct esc_table *table,
					  const struct esc_entry *directory, struct esc_str name) {
	struct esc_write_buffer *buffer = esc_at(table, directory->scratch);
	while (buffer && !esc_str_is(name, buffer->name))
		buffer = esc_at(table, buffer->next);
	return buffer;
}

/* The link that points at the buffer or, if the buffer is not listed, the list's last link. */
static esc_offset *link_of(struct esc_table *table, const struct esc_write_buffer *buffer) {
	esc_offset *link = &((struct esc_entry *)esc_at(table, buffer->directory))->scratch;
	for (struct esc_write_buffer *other; (other = esc_at(table, *link)) && other != buffer;)
		link = &other->next;
	return link;
}

void esc_scratch_link(struct esc_table *table, struct esc_write_buffer *buffer,
		      struct esc_str name) {
	esc_offset *link = link_of(table, buffer);
	set_name(buffer, name);
	if (*link)
		return;
	*link = esc_offset_of(table, buffer);
	buffer->next = 0;
	buffer->refs++;
	buffer->is_named = true;
}

void esc_scratch_unlink(struct esc_table *table, struct esc_write_buffer *buffer) {
	esc_offset *link = link_of(table, buffer);
	if (!*link)
		return;
	*link = buffer->next;
	buffer->is_named = false;
	esc_write_buffer_release(table, buffer);
}

void esc_scratch_clear(struct esc_table *table, const struct esc_entry *env) {
	const struct esc_entry *directory = esc_entry_find(table, env, ESC_STR(ESC_META_DIR));
	while (directory && directory->scratch)
		esc_scratch_unlink(table, esc_at(table, directory->scratch));
}

struct esc_inode *esc_write_buffer_look_up(struct esc_table *table,
					   struct esc_write_buffer *buffer) {
	struct esc_inode *inode = esc_at(table, buffer->inode);
	if (!inode) {
		inode = esc_inode_new(table, esc_at(table, buffer->directory), &buffer->state);
		if (!inode)
			return NULL;
		inode->buffer = esc_offset_of(table, buffer);
		buffer->inode = esc_offset_of(table, inode);
		buffer->refs++;
	}
	inode->lookups++;
	return inode;
}

void esc_write_buffer_recover(struct esc_table *table, struct esc_write_buffer *buffer) {
	const char *bytes = esc_at(table, buffer->bytes);
	if (bytes)
		esc_shm_mark(table->shm, bytes);
	buffer->capacity = bytes ? (uint32_t)esc_shm_size(table->shm, bytes) : 0;
	buffer->state.size = ESC_MIN(buffer->state.size, buffer->capacity);
	buffer->cost = WRITE_BUFFER_COST + buffer->capacity;
	if (charge(table, buffer->uid, buffer->cost) < 0)
		buffer->cost = 0;
	buffer->may_be_committed |= buffer->busy;
	buffer->busy = false;
	buffer->refs = 1;
	buffer->handles = buffer->inode = 0;
	if (buffer->is_named)
		esc_scratch_link(table, buffer, esc_str_of(buffer->name));
}
