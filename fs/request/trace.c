#include "fs/request/trace.h"

#include "fs/shm/write_buffer.h"

#define REQUEST(name) [FUSE_##name] = { #name, -1 }
#define WITH_NAME(name, offset) [FUSE_##name] = { #name, (offset) }

/* The requests that are answered. libfuse fails any other with ENOSYS. */
static const struct opcode {
	const char *name;
	int name_offset; /* of the file name in the request's body, or -1 */
} opcodes[] = {
	WITH_NAME(LOOKUP, 0),
	WITH_NAME(UNLINK, 0),
	WITH_NAME(RMDIR, 0),
	WITH_NAME(MKDIR, sizeof(struct fuse_mkdir_in)),
	WITH_NAME(CREATE, sizeof(struct fuse_create_in)),
	WITH_NAME(RENAME, sizeof(struct fuse_rename_in)),
	WITH_NAME(RENAME2, sizeof(struct fuse_rename2_in)),
	REQUEST(FORGET),
	REQUEST(BATCH_FORGET),
	REQUEST(GETATTR),
	REQUEST(SETATTR),
	REQUEST(READLINK),
	REQUEST(SYMLINK),
	REQUEST(MKNOD),
	REQUEST(LINK),
	REQUEST(OPEN),
	REQUEST(READ),
	REQUEST(WRITE),
	REQUEST(FLUSH),
	REQUEST(FSYNC),
	REQUEST(RELEASE),
	REQUEST(OPENDIR),
	REQUEST(READDIR),
	REQUEST(FSYNCDIR),
	REQUEST(RELEASEDIR),
	REQUEST(GETXATTR),
	REQUEST(SETXATTR),
	REQUEST(LISTXATTR),
	REQUEST(REMOVEXATTR),
	REQUEST(STATFS),
	REQUEST(DESTROY),
};

static bool is_public(const struct esc_entry *entry) {
	return entry->depth <= ESC_ENV || entry->is_public;
}

/* The path of the entry, or of `name` in it, with "..." for what must not be shown. */
static const char *public_path(struct esc_table *table, const struct esc_entry *entry,
			       struct esc_str name, bool name_is_public, struct esc_arena *arena) {
	ESC_LOCKED(&table->mutex);
	const struct esc_entry *child = name.len ? esc_entry_find(table, entry, name) : NULL;
	if (child && is_public(child))
		return child->path;
	/* Above an environment, and among its writable files, no name is a key. */
	bool holds_keys = entry->depth >= ESC_ENV && entry->role == ESC_FIXED;
	if (name.len && (!holds_keys || (name_is_public && !child)))
		return esc_path_in(entry, name, arena).ptr;
	if (!name.len && is_public(entry))
		return entry->path;
	while (!is_public(entry))
		entry = esc_at(table, entry->parent);
	return esc_path_in(entry, ESC_STR("..."), arena).ptr;
}

struct esc_trace esc_trace_begin(struct esc_fs *fs, struct esc_slot *slot, int64_t start) {
	struct esc_trace trace = { .fs = fs, .slot = slot, .start = start };
	uint64_t id = esc_slot_header(slot)->nodeid;
	ESC_LOCKED(&fs->table.mutex);
	const struct esc_inode *inode = esc_inode_by_id(&fs->table, id);
	if (!inode || inode->id != id) /* none, or freed before a replay */
		return trace;
	trace.entry = esc_at(&fs->table, inode->entry);
	trace.entry->resolutions++;
	const struct esc_write_buffer *buffer = esc_at(&fs->table, inode->buffer);
	if (buffer)
		memcpy(trace.buffer_name, buffer->name, sizeof(buffer->name));
	return trace;
}

static void write_request(const struct esc_trace *trace, const char *outcome, bool name_is_public) {
	const struct fuse_in_header *header = esc_slot_header(trace->slot);
	ESC_ARENA(arena);
	struct opcode opcode = { .name_offset = -1 };
	if (header->opcode < ESC_COUNT(opcodes) && opcodes[header->opcode].name) {
		opcode = opcodes[header->opcode];
	} else {
		opcode.name = esc_arena_printf(&arena, "opcode %u", header->opcode).ptr;
		outcome = "ENOSYS";
	}
	const char *name = opcode.name_offset < 0 ? trace->buffer_name
						  : (const char *)(header + 1) + opcode.name_offset;
	const char *path = trace->entry ? public_path(&trace->fs->table, trace->entry,
						      esc_str_of(name), name_is_public, &arena)
					: NULL;
	esc_debug_since(trace->start, "%s%s%s by uid %u, pid %u: %s", opcode.name, path ? " /" : "",
			path ? path : "", header->uid, header->pid, outcome);
}

void esc_trace_end(const struct esc_trace *trace, const char *outcome, bool name_is_public) {
	if (outcome)
		write_request(trace, outcome, name_is_public);
	if (trace->entry)
		trace->entry->resolutions--;
}

void esc_trace_entry(struct esc_fs *fs, const char *action, const struct esc_entry *entry) {
	ESC_ARENA(arena);
	esc_debug("%s /%s", action, public_path(&fs->table, entry, ESC_STR(""), false, &arena));
}
