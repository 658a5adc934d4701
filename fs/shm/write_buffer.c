#include "fs/shm/write_buffer.h"

#include "core/base/clock.h"
#include "fs/shm/quota.h"

enum {
	/* Twice the largest definition, for an editor's swap file. */
	SCRATCH_BYTES_MAX = 2 * ESC_DEFINITION_BYTES_MAX,
	/* What a draft counts for while it is empty, which bounds their number too. */
	WRITE_BUFFER_COST = ESC_DRAFTS_QUOTA / 1024,
	CAPACITY_MIN = 4096,
};

static int charge(struct esc_table *table, uid_t uid, int64_t bytes) {
	return esc_quota_charge(table, uid, ESC_FOR_DRAFTS, bytes);
}

static esc_offset copy(struct esc_table *table, const void *bytes, size_t len) {
	return bytes ? esc_blob_copy(table, (struct esc_str){ bytes, len }) : 0;
}

static void set_name(struct esc_write_buffer *write_buffer, struct esc_str name) {
	memmove(write_buffer->name, name.ptr, name.len);
	write_buffer->name[name.len] = '\0';
}

void esc_write_buffer_aim(struct esc_table *table, struct esc_write_buffer *write_buffer,
			  const struct esc_entry *directory, struct esc_str name,
			  enum esc_role role) {
	write_buffer->role = role;
	write_buffer->directory = esc_offset_of(table, directory);
	set_name(write_buffer, name);
}

int esc_write_buffer_new(struct esc_table *table, const struct esc_entry *directory,
			 struct esc_str name, enum esc_role role, const struct esc_caller *maker,
			 struct esc_write_buffer **ret) {
	int rc = name.len > ESC_FILENAME_BYTES_MAX ? -ENAMETOOLONG
						   : charge(table, maker->uid, WRITE_BUFFER_COST);
	if (rc < 0)
		return rc;
	struct esc_write_buffer *write_buffer = esc_shm_alloc(table->pool, sizeof(*write_buffer));
	if (!write_buffer) {
		charge(table, maker->uid, -WRITE_BUFFER_COST);
		return -ENOMEM;
	}
	*write_buffer = (struct esc_write_buffer){
		.holders = 1,
		.cost = WRITE_BUFFER_COST,
		.state = { .type = ESC_REGULAR,
			   .ino = ++table->roots->last_ino,
			   .mtime = esc_clock_wall() },
		.uid = maker->uid,
		.gid = maker->gid,
		.pid = maker->pid,
		.groups = copy(table, maker->groups, maker->group_count * sizeof(gid_t)),
		.exe = copy(table, maker->exe, maker->exe ? strlen(maker->exe) + 1 : 0),
	};
	esc_write_buffer_aim(table, write_buffer, directory, name, role);
	if (maker->groups && !write_buffer->groups) { /* a group may be what shuts the maker out */
		esc_write_buffer_release(table, write_buffer);
		return -ENOMEM;
	}
	esc_shm_publish(table->pool, write_buffer, ESC_BLOCK_WRITE_BUFFER);
	*ret = write_buffer;
	return 0;
}

static void empty(struct esc_table *table, struct esc_write_buffer *write_buffer) {
	if (write_buffer->cost)
		charge(table, write_buffer->uid, -write_buffer->cost);
	char *bytes = esc_at(table, write_buffer->bytes);
	uint32_t capacity = write_buffer->capacity;
	write_buffer->cost = write_buffer->bytes = write_buffer->capacity =
		write_buffer->state.size = 0;
	if (bytes)
		esc_shm_free(table->pool, bytes, capacity);
}

void esc_write_buffer_close(struct esc_table *table, struct esc_write_buffer *write_buffer) {
	if (write_buffer && --write_buffer->handles == 0 && write_buffer->role != ESC_SCRATCH)
		empty(table, write_buffer);
	esc_write_buffer_release(table, write_buffer);
}

void esc_write_buffer_release(struct esc_table *table, struct esc_write_buffer *write_buffer) {
	if (!write_buffer || --write_buffer->holders)
		return;
	empty(table, write_buffer);
	esc_blob_assign(table, &write_buffer->groups, 0);
	esc_blob_assign(table, &write_buffer->exe, 0);
	esc_shm_free(table->pool, write_buffer, sizeof(*write_buffer));
}

struct esc_str esc_write_buffer_bytes(const struct esc_table *table,
				      const struct esc_write_buffer *write_buffer) {
	return write_buffer->bytes ? (struct esc_str){ esc_at(table, write_buffer->bytes),
						       write_buffer->state.size }
				   : ESC_STR("");
}

struct esc_caller esc_write_buffer_maker(const struct esc_table *table,
					 const struct esc_write_buffer *write_buffer) {
	const struct esc_blob *groups = esc_at(table, write_buffer->groups),
			      *exe = esc_at(table, write_buffer->exe);
	return (struct esc_caller){
		.uid = write_buffer->uid,
		.gid = write_buffer->gid,
		.pid = write_buffer->pid,
		.exe = exe ? exe->bytes : NULL,
		.groups = groups ? (const void *)groups->bytes : NULL,
		.group_count = groups ? groups->len / sizeof(gid_t) : 0,
	};
}

static int reserve(struct esc_table *table, struct esc_write_buffer *write_buffer, uint64_t size) {
	if (size >
	    (write_buffer->role == ESC_SCRATCH ? SCRATCH_BYTES_MAX : ESC_DEFINITION_BYTES_MAX))
		return -EFBIG;
	if (size <= write_buffer->capacity)
		return 0;
	uint32_t capacity = CAPACITY_MIN;
	while (capacity < size)
		capacity *= 2;
	int rc = charge(table, write_buffer->uid, capacity - write_buffer->capacity);
	if (rc < 0)
		return rc;
	char *old = esc_at(table, write_buffer->bytes),
	     *bytes = esc_shm_alloc(table->pool, capacity);
	if (!bytes) {
		charge(table, write_buffer->uid, (int64_t)write_buffer->capacity - capacity);
		return -ENOMEM;
	}
	if (old)
		memcpy(bytes, old, write_buffer->state.size);
	esc_in_order();
	write_buffer->bytes = esc_offset_of(table, bytes);
	if (old)
		esc_shm_free(table->pool, old, write_buffer->capacity);
	write_buffer->cost += capacity - write_buffer->capacity;
	write_buffer->capacity = capacity;
	return 0;
}

/* What lies past the end is always zero. */
int esc_write_buffer_resize(struct esc_table *table, struct esc_write_buffer *write_buffer,
			    uint64_t size) {
	int rc = reserve(table, write_buffer, size);
	write_buffer->changes++;
	write_buffer->spoilt = rc < 0 || (write_buffer->spoilt && size > 0);
	if (rc < 0)
		return rc;
	char *bytes = esc_at(table, write_buffer->bytes);
	if (bytes && size < write_buffer->state.size)
		explicit_bzero(bytes + size, write_buffer->state.size - size);
	write_buffer->state.size = (uint32_t)size;
	write_buffer->state.mtime = esc_clock_wall();
	return 0;
}

int esc_write_buffer_put(struct esc_table *table, struct esc_write_buffer *write_buffer,
			 uint64_t offset, struct esc_str bytes) {
	int rc = esc_write_buffer_resize(table, write_buffer,
					 ESC_MAX(offset + bytes.len, write_buffer->state.size));
	char *room = esc_at(table, write_buffer->bytes);
	if (rc == 0 && room)
		memcpy(room + offset, bytes.ptr, bytes.len);
	return rc;
}

struct esc_write_buffer *esc_scratch_find(const struct esc_table *table,
					  const struct esc_entry *directory, struct esc_str name) {
	struct esc_write_buffer *write_buffer = esc_at(table, directory->scratch);
	while (write_buffer && !esc_str_is(name, write_buffer->name))
		write_buffer = esc_at(table, write_buffer->next);
	return write_buffer;
}

/* The link that points at the draft or, if it has no name, the one at the end. */
static esc_offset *link_of(struct esc_table *table, const struct esc_write_buffer *write_buffer) {
	esc_offset *link = &((struct esc_entry *)esc_at(table, write_buffer->directory))->scratch;
	for (struct esc_write_buffer *other;
	     (other = esc_at(table, *link)) && other != write_buffer;)
		link = &other->next;
	return link;
}

void esc_scratch_link(struct esc_table *table, struct esc_write_buffer *write_buffer,
		      struct esc_str name) {
	esc_offset *link = link_of(table, write_buffer);
	set_name(write_buffer, name);
	if (*link)
		return;
	*link = esc_offset_of(table, write_buffer);
	write_buffer->next = 0;
	write_buffer->holders++;
	write_buffer->is_named = true;
}

void esc_scratch_unlink(struct esc_table *table, struct esc_write_buffer *write_buffer) {
	esc_offset *link = link_of(table, write_buffer);
	if (!*link)
		return;
	*link = write_buffer->next;
	write_buffer->is_named = false;
	esc_write_buffer_release(table, write_buffer);
}

void esc_scratch_clear(struct esc_table *table, const struct esc_entry *env) {
	const struct esc_entry *directory = esc_entry_find(table, env, ESC_STR(ESC_META_DIR));
	while (directory && directory->scratch)
		esc_scratch_unlink(table, esc_at(table, directory->scratch));
}

struct esc_inode *esc_write_buffer_look_up(struct esc_table *table,
					   struct esc_write_buffer *write_buffer) {
	struct esc_inode *inode = esc_at(table, write_buffer->inode);
	if (!inode) {
		inode = esc_inode_new(table, esc_at(table, write_buffer->directory),
				      &write_buffer->state);
		if (!inode)
			return NULL;
		inode->write_buffer = esc_offset_of(table, write_buffer);
		write_buffer->inode = esc_offset_of(table, inode);
		write_buffer->holders++;
	}
	inode->lookups++;
	return inode;
}

void esc_write_buffer_recover(struct esc_table *table, struct esc_write_buffer *write_buffer) {
	const char *bytes = esc_at(table, write_buffer->bytes);
	if (bytes)
		esc_shm_vouch(table->pool, bytes);
	write_buffer->capacity = bytes ? (uint32_t)esc_shm_size(table->pool, bytes) : 0;
	write_buffer->state.size = ESC_MIN(write_buffer->state.size, write_buffer->capacity);
	write_buffer->cost = WRITE_BUFFER_COST + write_buffer->capacity;
	if (charge(table, write_buffer->uid, write_buffer->cost) < 0)
		write_buffer->cost = 0;
	write_buffer->may_be_committed |= write_buffer->busy;
	write_buffer->busy = false;
	write_buffer->holders = 1;
	write_buffer->handles = write_buffer->inode = 0;
	if (write_buffer->is_named)
		esc_scratch_link(table, write_buffer, esc_str_of(write_buffer->name));
}
