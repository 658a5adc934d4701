/* Asks the service what is at a path, and updates the path's entry. */
#include "core/base/debug.h"
#include "fs/cache/cache.h"
#include "fs/request/requests.h"
#include "fs/shm/write_buffer.h"

/* How long after an open a file keeps its st_ino, however short its lease. */
#define OPENING_TIME (500 * ESC_MILLISECOND)
/* An outage fails every request alike, and is logged once in this time. */
#define LOG_INTERVAL (5 * ESC_SECOND)

enum {
	/* More than this takes too long to hash or copy on a thread that reads requests. */
	QUICK_BYTES = 64 * 1024,
	/* The size of an unopened dynamic file. With 0, `test -s` fails and tar stores it empty. */
	PLACEHOLDER_BYTES = 4096,
	OUTDATED = 1,
};

static bool is_listing(const struct esc_resolution *resolution) {
	return resolution->file.type == ESC_DIRECTORY && resolution->wants_content &&
	       !resolution->file.is_pending;
}

static bool matches_record(const struct esc_cached_policy *cached_policy,
			   const struct esc_record *record) {
	return esc_policy_eq(&cached_policy->policy, &record->policy) &&
	       cached_policy->has_defaults == record->has_defaults &&
	       esc_policy_eq(&cached_policy->defaults, &record->defaults);
}

static void update_policy(struct esc_table *table, const struct esc_entry *entry,
			  const struct esc_file *file) {
	const struct esc_entry *policy_owner = esc_at(table, entry->policy_owner);
	struct esc_cached_policy *cached_policy = esc_entry_policy(table, entry);
	if (!file->record || policy_owner->depth != file->record->name.level ||
	    file->stamp.record <= cached_policy->record_version)
		return;
	if (cached_policy->is_set && !matches_record(cached_policy, file->record)) {
		cached_policy->generation++;
		cached_policy->ctime = esc_clock_wall();
		cached_policy->changed = esc_clock_monotonic();
	}
	if (!esc_id_eq(&cached_policy->id, &file->record->id))
		esc_scratch_clear(table, policy_owner);
	cached_policy->id = file->record->id;
	cached_policy->policy = file->record->policy;
	cached_policy->has_defaults = file->record->has_defaults;
	cached_policy->defaults = file->record->defaults;
	cached_policy->is_set = true;
	cached_policy->record_version = file->stamp.record;
}

/* A revision needs `rwx` once it is neither the latest nor tagged, so its files' modes change. */
static void update_rights(struct esc_table *table, struct esc_entry *entry,
			  const struct esc_file *file) {
	if (!file->revision || entry->takes_rwx == file->takes_rwx ||
	    file->stamp.record < esc_entry_policy(table, entry)->record_version)
		return;
	if (entry->inodes) {
		entry->rights_changes++;
		entry->rights_changed = esc_clock_monotonic();
	}
	esc_compiler_barrier();
	entry->takes_rwx = file->takes_rwx;
}

/* Each content advances the mtime by a second at least, for programs that compare whole seconds. */
static int64_t next_mtime(const struct esc_entry *entry, const struct esc_file *file) {
	if (!entry->state.mtime && !file->is_dynamic && !file->is_pending)
		return ESC_MAX(file->modified, 1);
	/* The first open is no change of content, but the new inode needs an mtime of its own. */
	if (entry->is_placeholder && file->type == ESC_REGULAR)
		return entry->state.mtime + 1;
	return ESC_MAX(esc_clock_wall(), entry->state.mtime + ESC_SECOND);
}

static void update_content(struct esc_resolution *resolution, const struct esc_digest *digest) {
	struct esc_entry *entry = resolution->entry;
	const struct esc_file *file = &resolution->file;
	bool is_directory = file->type == ESC_DIRECTORY;
	bool differs = digest && !esc_digest_eq(digest, &entry->digest);
	if (file->type != entry->state.type || (differs && (!is_directory || entry->listed))) {
		entry->was_renewed |= file->is_dynamic && file->type == ESC_REGULAR &&
				      entry->state.type == ESC_REGULAR && !entry->is_placeholder;
		/* If the worker dies here, the next one finds no match and redoes the update. */
		entry->digest = (struct esc_digest){ 0 };
		esc_compiler_barrier();
		entry->state.mtime = next_mtime(entry, file);
		entry->state.type = file->type;
		entry->state.size = is_directory ? 0 : (uint32_t)file->bytes.len;
		entry->listed = entry->is_placeholder = false;
		if (entry->cached_policy && file->type == ESC_NO_FILE)
			esc_scratch_clear(&resolution->fs->table, entry);
		esc_blob_assign(&resolution->fs->table, &entry->content, 0);
	}
	esc_compiler_barrier();
	if (digest)
		entry->digest = *digest;
	entry->listed |= is_listing(resolution);
	if (!esc_file_version_eq(entry->version, file->stamp))
		entry->version_tick = ++resolution->fs->table.super->version_ticks;
	entry->version = file->stamp;
}

/* Whether the file is dynamic, and its bytes are not at hand or have never been asked for. */
static bool is_unopened(const struct esc_resolution *resolution) {
	const struct esc_entry *entry = resolution->entry;
	const struct esc_file *file = &resolution->file;
	if (file->type != ESC_REGULAR || file->is_pending)
		return file->type == ESC_REGULAR;
	return file->is_dynamic && !resolution->wants_content &&
	       (entry->state.type != ESC_REGULAR || entry->is_placeholder);
}

/* An entry that was a file before keeps its size and mtime until it is opened. */
static void update_unopened(struct esc_resolution *resolution) {
	struct esc_entry *entry = resolution->entry;
	if (entry->state.type == ESC_REGULAR)
		return;
	update_content(resolution, &(struct esc_digest){ 0 });
	entry->state.size = PLACEHOLDER_BYTES;
	entry->is_placeholder = true;
	entry->version.content = 0;
}

/* Only an open renews a lease, so a program that polls with `stat`, as nginx does, would keep an
 * old certificate for ever. The mtime cannot change before the bytes do, so st_ino changes when the
 * lease ends. That waits while the file is open or being opened, or `cp` and `tail -F` would see a
 * replacement. */
static void update_lease(struct esc_resolution *resolution) {
	struct esc_table *table = &resolution->fs->table;
	struct esc_entry *entry = resolution->entry;
	const struct esc_file *file = &resolution->file;
	bool is_unknown = file->is_pending || resolution->outcome == ESC_UNRESOLVED;
	if (entry->state.type != ESC_REGULAR || entry->is_placeholder ||
	    (resolution->outcome < 0 && !is_unknown))
		return;
	entry->renews = is_unknown ? 1 : file->renews;
	if (file->is_polled)
		return;
	int64_t now = entry->renews ? esc_clock_monotonic() : 0;
	if (resolution->wants_content)
		entry->opened = now;
	int64_t expires = is_unknown ? 0 : ESC_MAX(entry->renews, entry->opened + OPENING_TIME);
	if (!entry->renews || now < expires) {
		entry->has_expired = false;
		return;
	}
	const struct esc_inode *inode = esc_inode_find(table, entry, &entry->state);
	if (!entry->has_expired && !(inode && inode->handles)) {
		entry->state.ino = ++table->super->last_ino;
		entry->has_expired = true;
	}
}

/* A polled service does not announce that an environment is deleted, so the kernel must ask
 * again. */
static void update_polled_environment(struct esc_resolution *resolution, bool was_directory) {
	struct esc_entry *entry = resolution->entry;
	if (!resolution->file.is_polled || entry->depth != ESC_ENV)
		return;
	if (was_directory && resolution->file.type == ESC_NO_FILE)
		esc_invalidate_soon(resolution->fs, entry, ESC_DIRTY_BELOW);
	entry->renews = resolution->file.renews;
}

/* Whether another thread has stored a later version of the entry since this one asked the
 * service. */
static bool is_outdated(const struct esc_resolution *resolution) {
	return resolution->entry->version_tick > resolution->version_ticks &&
	       esc_file_version_before(resolution->file.stamp, resolution->entry->version);
}

/* A directory's version does not cover its names, so a listing is always hashed. */
static bool needs_digest(const struct esc_resolution *resolution) {
	if (resolution->file.type == ESC_NO_FILE || resolution->file.type == ESC_DIRECTORY)
		return is_listing(resolution);
	return !esc_file_version_eq(resolution->entry->version, resolution->file.stamp);
}

static int copy_content(struct esc_resolution *resolution) {
	struct esc_table *table = &resolution->fs->table;
	struct esc_entry *entry = resolution->entry;
	struct esc_str bytes = resolution->file.bytes;
	struct esc_blob *blob = esc_blob_new(table, bytes.len);
	if (!blob)
		return -ENOMEM;
	resolution->content = esc_offset_of(table, blob);
	if (esc_evict_is_due(resolution->fs))
		eventfd_write(resolution->fs->wake, 1);
	pthread_mutex_unlock(&table->mutex);
	if (bytes.len)
		memcpy(blob->bytes, bytes.ptr, bytes.len);
	pthread_mutex_lock(&table->mutex);
	if (entry->inodes && entry->state.mtime == resolution->state.mtime)
		esc_blob_assign(table, &entry->content, resolution->content);
	return 0;
}

static int find_entry(struct esc_resolution *resolution, struct esc_str path) {
	struct esc_table *table = &resolution->fs->table;
	const struct esc_file *file = &resolution->file;
	if (resolution->entry)
		return 0;
	struct esc_entry *entry = esc_entry_find(table, resolution->parent, resolution->name);
	if (!entry && (resolution->outcome < 0 || file->type == ESC_NO_FILE))
		return 0;
	if (!entry)
		entry = esc_entry_add(table, resolution->parent, path, file->role,
				      esc_str_is(path, file->record->name.text));
	if (!entry)
		return -ENOMEM;
	entry->resolutions++;
	resolution->entry = resolution->found = entry;
	if (esc_evict_is_due(resolution->fs))
		eventfd_write(resolution->fs->wake, 1);
	return 0;
}

/* Drops the table's lock while it hashes or copies the bytes. */
static int update_entry(struct esc_resolution *resolution, struct esc_str path) {
	struct esc_table *table = &resolution->fs->table;
	const struct esc_file *file = &resolution->file;
	bool too_slow = resolution->blocking == ESC_NONBLOCKING && file->bytes.len > QUICK_BYTES;
	ESC_LOCKED(&table->mutex);
	int rc = find_entry(resolution, path);
	struct esc_entry *entry = resolution->entry;
	if (!entry)
		return rc;
	update_policy(table, entry, file);
	update_rights(table, entry, file);
	/* A path that has gone keeps its mark: it may have been inside a secret. */
	if (resolution->is_traced && resolution->outcome == 0 && file->type != ESC_NO_FILE)
		entry->is_public = !file->secret_tail;
	if (resolution->outcome == 0 && is_outdated(resolution))
		return OUTDATED;
	if (resolution->outcome < 0 || is_unopened(resolution)) {
		if (resolution->outcome == 0)
			update_unopened(resolution);
		update_lease(resolution);
		resolution->state = entry->state;
		return 0;
	}

	struct esc_digest digest;
	bool digested = needs_digest(resolution);
	if (digested) {
		if (too_slow)
			return ESC_WOULD_BLOCK;
		pthread_mutex_unlock(&table->mutex);
		digest = esc_digest_of(file->bytes);
		pthread_mutex_lock(&table->mutex);
	}
	if (is_outdated(resolution))
		return OUTDATED;
	bool was_directory = entry->state.type == ESC_DIRECTORY;
	update_content(resolution, digested ? &digest : NULL);
	update_polled_environment(resolution, was_directory);
	update_lease(resolution);
	resolution->state = entry->state;

	if (!resolution->wants_content || file->type == ESC_NO_FILE || file->is_pending)
		return 0;
	esc_blob_assign(table, &resolution->content, entry->content);
	if (resolution->content)
		return 0;
	return too_slow ? ESC_WOULD_BLOCK : copy_content(resolution);
}

struct esc_str esc_resolution_path(const struct esc_resolution *resolution,
				   struct esc_arena *arena) {
	if (resolution->entry)
		return esc_entry_path(resolution->entry);
	return resolution->parent ? esc_path_in(resolution->parent, resolution->name, arena)
				  : resolution->name;
}

static void log_failure(struct esc_fs *fs, const char *message) {
	uint64_t last_logged = esc_str_hash(esc_str_of(message)) +
			       (uint64_t)(esc_clock_monotonic() / LOG_INTERVAL);
	if (atomic_exchange(&fs->last_logged, last_logged) != last_logged)
		fs->options->report(message);
}

int esc_fs_resolve(struct esc_resolution *resolution) {
	struct esc_fs *fs = resolution->fs;
	ESC_ARENA(arena);
	resolution->is_traced = esc_debug_is_on();
	struct esc_search search = { .path = esc_resolution_path(resolution, &arena),
				     .blocking = resolution->blocking,
				     .wants_content = resolution->wants_content,
				     .wants_secret_tail = resolution->is_traced,
				     .lease_request = resolution->lease_request,
				     .effective_caller = esc_fs_effective_caller(fs),
				     .site = esc_fs_mount_location(fs) };
	int rc = arena.exhausted ? -ENOMEM : OUTDATED;
	while (rc == OUTDATED) {
		struct esc_err err;
		esc_err_clear(&err);
		esc_file_done(&resolution->file);
		resolution->store_changes = fs->table.super->store_changes;
		resolution->version_ticks = fs->table.super->version_ticks;
		resolution->outcome = esc_tree_find(fs->service, &search, &resolution->file, &err);
		/* Without content, the walk stopped before it could tell which keys are secret. */
		if (resolution->is_traced && resolution->parent && resolution->file.held_content &&
		    !resolution->file.secret_tail)
			esc_request_show_name();
		if (esc_request_must_wait(resolution->outcome))
			return resolution->outcome;
		if (resolution->outcome < 0 && err.msg[0])
			log_failure(fs, err.msg);
		rc = update_entry(resolution, search.path);
	}
	return rc;
}

void esc_resolution_done(struct esc_resolution *resolution) {
	if (resolution->found)
		resolution->found->resolutions--;
	resolution->found = NULL;
	esc_file_done(&resolution->file);
	if (resolution->content) {
		ESC_LOCKED(&resolution->fs->table.mutex);
		esc_blob_assign(&resolution->fs->table, &resolution->content, 0);
	}
}
