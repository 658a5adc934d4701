#include "fs/shm/write_buffer.h"

#include "core/base/clock.h"
#include "fs/shm/quota.h"

enum {
	/* Twice the largest definition, for an editor's swap file. */
	SCRATCH_BYTES_MAX = 2 * ESC_DEFINITION_BYTES_MAX,
	/* What a draft counts for while it is empty, which bounds their number too. */
	DRAFT_COST = ESC_DRAFTS_QUOTA / 1024,
	CAPACITY_MIN = 4096,
};

static int charge(struct esc_table *table, uid_t uid, int64_t bytes) {
	return esc_quota_charge(table, uid, ESC_FOR_DRAFTS, bytes);
}

static esc_offset copy(struct esc_table *table, const void *bytes, size_t len) {
	return bytes ? esc_blob_copy(table, (struct esc_str){ bytes, len }) : 0;
}

static void set_name(struct esc_draft *draft, struct esc_str name) {
	memmove(draft->name, name.ptr, name.len);
	draft->name[name.len] = '\0';
}

void esc_draft_aim(struct esc_table *table, struct esc_draft *draft,
		   const struct esc_entry *directory, struct esc_str name, enum esc_role role) {
	draft->role = role;
	draft->directory = esc_offset_of(table, directory);
	set_name(draft, name);
}

int esc_draft_new(struct esc_table *table, const struct esc_entry *directory, struct esc_str name,
		  enum esc_role role, const struct esc_caller *maker, struct esc_draft **ret) {
	int rc = name.len > ESC_FILENAME_BYTES_MAX ? -ENAMETOOLONG
						   : charge(table, maker->uid, DRAFT_COST);
	if (rc < 0)
		return rc;
	struct esc_draft *draft = esc_pool_alloc(table->pool, sizeof(*draft));
	if (!draft) {
		charge(table, maker->uid, -DRAFT_COST);
		return -ENOMEM;
	}
	*draft = (struct esc_draft){
		.holders = 1,
		.cost = DRAFT_COST,
		.state = { .type = ESC_REGULAR,
			   .ino = ++table->roots->last_ino,
			   .mtime = esc_clock_wall() },
		.uid = maker->uid,
		.gid = maker->gid,
		.pid = maker->pid,
		.groups = copy(table, maker->groups, maker->group_count * sizeof(gid_t)),
		.exe = copy(table, maker->exe, maker->exe ? strlen(maker->exe) + 1 : 0),
	};
	esc_draft_aim(table, draft, directory, name, role);
	if (maker->groups && !draft->groups) { /* a group may be what shuts the maker out */
		esc_draft_release(table, draft);
		return -ENOMEM;
	}
	esc_pool_publish(table->pool, draft, ESC_BLOCK_DRAFT);
	*ret = draft;
	return 0;
}

static void empty(struct esc_table *table, struct esc_draft *draft) {
	if (draft->cost)
		charge(table, draft->uid, -draft->cost);
	char *bytes = esc_at(table, draft->bytes);
	uint32_t capacity = draft->capacity;
	draft->cost = draft->bytes = draft->capacity = draft->state.size = 0;
	if (bytes)
		esc_pool_free(table->pool, bytes, capacity);
}

void esc_draft_close(struct esc_table *table, struct esc_draft *draft) {
	if (draft && --draft->handles == 0 && draft->role != ESC_SCRATCH)
		empty(table, draft);
	esc_draft_release(table, draft);
}

void esc_draft_release(struct esc_table *table, struct esc_draft *draft) {
	if (!draft || --draft->holders)
		return;
	empty(table, draft);
	esc_blob_assign(table, &draft->groups, 0);
	esc_blob_assign(table, &draft->exe, 0);
	esc_pool_free(table->pool, draft, sizeof(*draft));
}

struct esc_str esc_draft_bytes(const struct esc_table *table, const struct esc_draft *draft) {
	return draft->bytes ? (struct esc_str){ esc_at(table, draft->bytes), draft->state.size }
			    : ESC_STR("");
}

struct esc_caller esc_draft_maker(const struct esc_table *table, const struct esc_draft *draft) {
	const struct esc_blob *groups = esc_at(table, draft->groups),
			      *exe = esc_at(table, draft->exe);
	return (struct esc_caller){
		.uid = draft->uid,
		.gid = draft->gid,
		.pid = draft->pid,
		.exe = exe ? exe->bytes : NULL,
		.groups = groups ? (const void *)groups->bytes : NULL,
		.group_count = groups ? groups->len / sizeof(gid_t) : 0,
	};
}

static int reserve(struct esc_table *table, struct esc_draft *draft, uint64_t size) {
	if (size > (draft->role == ESC_SCRATCH ? SCRATCH_BYTES_MAX : ESC_DEFINITION_BYTES_MAX))
		return -EFBIG;
	if (size <= draft->capacity)
		return 0;
	uint32_t capacity = CAPACITY_MIN;
	while (capacity < size)
		capacity *= 2;
	int rc = charge(table, draft->uid, capacity - draft->capacity);
	if (rc < 0)
		return rc;
	char *old = esc_at(table, draft->bytes), *bytes = esc_pool_alloc(table->pool, capacity);
	if (!bytes) {
		charge(table, draft->uid, (int64_t)draft->capacity - capacity);
		return -ENOMEM;
	}
	if (old)
		memcpy(bytes, old, draft->state.size);
	esc_in_order();
	draft->bytes = esc_offset_of(table, bytes);
	if (old)
		esc_pool_free(table->pool, old, draft->capacity);
	draft->cost += capacity - draft->capacity;
	draft->capacity = capacity;
	return 0;
}

/* What lies past the end is always zero. */
int esc_draft_resize(struct esc_table *table, struct esc_draft *draft, uint64_t size) {
	int rc = reserve(table, draft, size);
	draft->changes++;
	draft->spoilt = rc < 0 || (draft->spoilt && size > 0);
	if (rc < 0)
		return rc;
	char *bytes = esc_at(table, draft->bytes);
	if (bytes && size < draft->state.size)
		explicit_bzero(bytes + size, draft->state.size - size);
	draft->state.size = (uint32_t)size;
	draft->state.mtime = esc_clock_wall();
	return 0;
}

int esc_draft_put(struct esc_table *table, struct esc_draft *draft, uint64_t offset,
		  struct esc_str bytes) {
	int rc = esc_draft_resize(table, draft, ESC_MAX(offset + bytes.len, draft->state.size));
	char *room = esc_at(table, draft->bytes);
	if (rc == 0 && room)
		memcpy(room + offset, bytes.ptr, bytes.len);
	return rc;
}

struct esc_draft *esc_scratch_find(const struct esc_table *table, const struct esc_entry *directory,
				   struct esc_str name) {
	struct esc_draft *draft = esc_at(table, directory->scratch);
	while (draft && !esc_str_is(name, draft->name))
		draft = esc_at(table, draft->next);
	return draft;
}

/* The link that points at the draft or, if it has no name, the one at the end. */
static esc_offset *link_of(struct esc_table *table, const struct esc_draft *draft) {
	esc_offset *link = &((struct esc_entry *)esc_at(table, draft->directory))->scratch;
	for (struct esc_draft *other; (other = esc_at(table, *link)) && other != draft;)
		link = &other->next;
	return link;
}

void esc_scratch_link(struct esc_table *table, struct esc_draft *draft, struct esc_str name) {
	esc_offset *link = link_of(table, draft);
	set_name(draft, name);
	if (*link)
		return;
	*link = esc_offset_of(table, draft);
	draft->next = 0;
	draft->holders++;
	draft->is_named = true;
}

void esc_scratch_unlink(struct esc_table *table, struct esc_draft *draft) {
	esc_offset *link = link_of(table, draft);
	if (!*link)
		return;
	*link = draft->next;
	draft->is_named = false;
	esc_draft_release(table, draft);
}

void esc_scratch_clear(struct esc_table *table, const struct esc_entry *env) {
	const struct esc_entry *directory = esc_entry_find(table, env, ESC_STR(ESC_META_DIR));
	while (directory && directory->scratch)
		esc_scratch_unlink(table, esc_at(table, directory->scratch));
}

struct esc_inode *esc_draft_look_up(struct esc_table *table, struct esc_draft *draft) {
	struct esc_inode *inode = esc_at(table, draft->inode);
	if (!inode) {
		inode = esc_inode_new(table, esc_at(table, draft->directory), &draft->state);
		if (!inode)
			return NULL;
		inode->draft = esc_offset_of(table, draft);
		draft->inode = esc_offset_of(table, inode);
		draft->holders++;
	}
	inode->lookups++;
	return inode;
}

void esc_draft_recover(struct esc_table *table, struct esc_draft *draft) {
	const char *bytes = esc_at(table, draft->bytes);
	if (bytes)
		esc_pool_vouch(table->pool, bytes);
	draft->capacity = bytes ? (uint32_t)esc_pool_size(table->pool, bytes) : 0;
	draft->state.size = ESC_MIN(draft->state.size, draft->capacity);
	draft->cost = DRAFT_COST + draft->capacity;
	if (charge(table, draft->uid, draft->cost) < 0)
		draft->cost = 0;
	draft->may_be_committed |= draft->busy;
	draft->busy = false;
	draft->holders = 1;
	draft->handles = draft->inode = 0;
	if (draft->is_named)
		esc_scratch_link(table, draft, esc_str_of(draft->name));
}
