/* Tells the kernel which of its cached names and attributes are out of date. */
#include "fs/cache/cache.h"

#include "fs/cache/inotify.h"
#include "fs/request/requests.h"
#include "fs/request/trace.h"

enum {
	NOTHING_LEFT = -1,
	/* A LOOKUP has been answered, but the kernel has yet to add its inode. */
	IN_FLIGHT_MS = 10,
	PARKED_MS = 20,
	STORE_FAILED_MS = 1000,
	/* Once failed refreshes have taken this long, the main thread turns to its other work. */
	WASTED_MS_MAX = 1000,
};

/* One pass over dirty entries. */
struct invalidation {
	struct esc_fs *fs;
	bool names; /* drop outdated names too, not only attributes */
	int again;
	int wasted_ms;
};

/* What to tell the kernel about one inode. */
struct notice {
	uint64_t id;
	uint64_t parent; /* the directory that must drop its name, or 0 */
	uint64_t generation;
	int64_t mtime;
	bool drops_name, is_file, is_open;
	struct esc_str name;
	struct fuse_session *session;
};

void esc_invalidate_on_change(void *context, const char *name) {
	struct esc_fs *fs = context;
	esc_debug("change in /%s", name ? name : "");
	ESC_LOCKED(&fs->table.mutex);
	fs->table.super->store_changes++;
	struct esc_entry *entry = esc_entry_at_path(&fs->table, esc_str_of(name ? name : ""));
	if (entry)
		esc_invalidate_soon(fs, entry,
				    !name || entry->depth == ESC_ENV ? ESC_DIRTY_BELOW : ESC_DIRTY);
}

static void try_later(struct invalidation *pass, struct esc_entry *entry, int delay) {
	esc_entry_mark_dirty(&pass->fs->table, entry, ESC_DIRTY);
	pass->again = pass->again == NOTHING_LEFT ? delay : ESC_MIN(pass->again, delay);
}

static bool must_lose_name(const struct invalidation *pass, const struct esc_inode *inode) {
	return pass->names && inode->named && !esc_inode_is_current(&pass->fs->table, inode);
}

/* An invalidation that is not needed does harm: the kernel drops the reply to a GETATTR that is in
 * flight, and checks that caller against the mode that it had before. */
static bool has_outdated_lease(const struct esc_entry *entry, const struct esc_inode *inode) {
	return entry->renews && inode->named && inode->attr_lease &&
	       inode->attr_lease != entry->renews;
}

static bool needs_notice(const struct invalidation *pass, const struct esc_entry *entry,
			 const struct esc_inode *inode) {
	return must_lose_name(pass, inode) || (pass->names && has_outdated_lease(entry, inode)) ||
	       inode->generation != esc_entry_generation(&pass->fs->table, entry) ||
	       (inode->state.type == ESC_DIRECTORY && inode->state.mtime != entry->state.mtime);
}

static uint64_t prepare_name_drop(struct esc_table *table, struct esc_entry *entry,
				  const struct esc_inode *inode) {
	const struct esc_inode *successor = esc_inode_find(table, entry, &entry->state);
	/* If the kernel drops the name of a directory, it detaches the mounts beneath it for
	 * good. */
	if (successor && entry->state.type == ESC_DIRECTORY)
		return 0;
	/* `tail -F` follows only a new st_ino, but `cp` fails if one appears while it opens. */
	if (!successor && inode->handles && inode->state.type == ESC_REGULAR)
		entry->state.ino = ++table->super->last_ino;
	const struct esc_inode *parent =
		esc_inode_of_directory(table, esc_at(table, entry->parent));
	return parent ? parent->id : 0;
}

/* The lock is dropped between notices and the list may change, so this goes by ascending node
 * id. */
static bool next_notice(struct invalidation *pass, struct esc_entry *entry, struct notice *notice) {
	struct esc_table *table = &pass->fs->table;
	ESC_LOCKED(&table->mutex);
	struct esc_inode *next = NULL;
	for (struct esc_inode *inode = esc_at(table, entry->inodes);
	     inode && inode->id > notice->id; inode = esc_at(table, inode->next))
		if (needs_notice(pass, entry, inode))
			next = inode;
	if (!next)
		return false;
	*notice = (struct notice){
		.id = next->id,
		.generation = esc_entry_generation(table, entry),
		.mtime = entry->state.mtime,
		.drops_name = must_lose_name(pass, next),
		.is_file = next->state.type == ESC_REGULAR,
		.is_open = next->handles,
		.name = esc_entry_name(entry),
		.session = pass->fs->session,
	};
	if (notice->drops_name)
		notice->parent = prepare_name_drop(table, entry, next);
	if (notice->parent && notice->is_file)
		next->deleted = esc_clock_monotonic();
	return true;
}

/* Hold the lock. NULL if the inode has been freed. */
static struct esc_inode *inode_of(struct esc_table *table, const struct esc_entry *entry,
				  const struct notice *notice) {
	struct esc_inode *inode = esc_at(table, entry->inodes);
	while (inode && inode->id != notice->id)
		inode = esc_at(table, inode->next);
	return inode;
}

/* A file that is rewritten in place is left alone if the kernel has no attributes to drop. It would
 * drop the reply that brings the new size, and then cut a reader's bytes at the old one. */
static int drop_attributes(struct esc_fs *fs, const struct esc_entry *entry,
			   const struct notice *notice) {
	{
		ESC_LOCKED(&fs->table.mutex);
		struct esc_inode *inode = inode_of(&fs->table, entry, notice);
		if (inode && inode->pinned && notice->is_file && !inode->attr_lease &&
		    inode->generation == notice->generation)
			return 0;
		if (inode)
			inode->attr_lease = 0;
	}
	/* Offset -1 drops the attributes and ACL, and leaves the pages to open handles. */
	return fuse_lowlevel_notify_inval_inode(fs->session, notice->id, -1, 0);
}

static void record_delivery(struct invalidation *pass, struct esc_entry *entry,
			    const struct notice *notice, int rc) {
	struct esc_table *table = &pass->fs->table;
	ESC_LOCKED(&table->mutex);
	struct esc_inode *inode = inode_of(table, entry, notice);
	if (!inode || !inode->lookups)
		return;
	if (rc == -ENOENT) { /* the kernel has yet to add it, or has sent FORGET */
		inode->attr_lease = ESC_ANY_LEASE;
		try_later(pass, entry, IN_FLIGHT_MS);
		return;
	}
	inode->generation = ESC_MAX(inode->generation, notice->generation);
	if (inode->state.type == ESC_DIRECTORY)
		inode->state.mtime = notice->mtime;
	/* A directory that has come back meanwhile may have been given its name again. */
	if (notice->drops_name && !esc_inode_is_current(table, inode)) {
		inode->named = false;
		pthread_cond_broadcast(&table->released);
	}
}

/* A watch on a file hears only notify_delete. For a directory that would mark the inode dead, even
 * if the directory came back, so it gets inval_entry. */
static void drop_name(void *context) {
	const struct notice *notice = context;
	struct esc_str name = notice->name;
	if (notice->is_file)
		fuse_lowlevel_notify_delete(notice->session, notice->parent, notice->id, name.ptr,
					    name.len);
	else
		fuse_lowlevel_notify_inval_entry(notice->session, notice->parent, name.ptr,
						 name.len);
}

/* Both notifications take the parent's kernel lock. While a slow LOOKUP holds it they would wait,
 * and every other lookup there would wait behind them. */
static bool drop_name_if_free(struct esc_fs *fs, struct notice *notice) {
	struct esc_queue *queue = esc_requests_queue(fs->requests);
	if (!esc_queue_reserve_dir(queue, notice->parent))
		return false;
	esc_notify_thread_run(&fs->notifier, drop_name, notice);
	esc_queue_release_dir(queue);
	return true;
}

static bool try_to_drop_name(struct esc_fs *fs, const struct esc_entry *entry,
			     struct notice *notice) {
	struct esc_queue *queue = esc_requests_queue(fs->requests);
	if (esc_queue_has_lookup(queue, notice->parent))
		return false;
	if (notice->is_file && notice->is_open && entry->role == ESC_FIXED)
		esc_inotify_emit_for_open_file(fs, entry);
	return drop_name_if_free(fs, notice);
}

static void notify(struct invalidation *pass, struct esc_entry *entry) {
	for (struct notice notice = { 0 }; next_notice(pass, entry, &notice);) {
		if (notice.parent && !try_to_drop_name(pass->fs, entry, &notice)) {
			notice.drops_name = false;
			ESC_LOCKED(&pass->fs->table.mutex);
			try_later(pass, entry, PARKED_MS);
		}
		if (esc_debug_is_on())
			esc_trace_entry(pass->fs,
					notice.drops_name ? "invalidate name"
							  : "invalidate attributes",
					entry);
		record_delivery(pass, entry, &notice, drop_attributes(pass->fs, entry, &notice));
	}
}

void esc_invalidate_name(struct esc_fs *fs, struct esc_entry *directory) {
	struct esc_table *table = &fs->table;
	pthread_mutex_lock(&table->mutex);
	const struct esc_inode *parent =
		esc_inode_of_directory(table, esc_at(table, directory->parent));
	struct notice notice = { .parent = parent ? parent->id : 0,
				 .name = esc_entry_name(directory),
				 .session = fs->session };
	pthread_mutex_unlock(&table->mutex);
	if (notice.parent && drop_name_if_free(fs, &notice) && esc_debug_is_on())
		esc_trace_entry(fs, "evict", directory);
}

static int refresh(struct esc_fs *fs, struct esc_entry *entry, bool listed) {
	ESC_RESOLUTION(resolution) = {
		.fs = fs, .blocking = ESC_BLOCKING, .entry = entry, .wants_content = listed
	};
	int rc = esc_fs_resolve(&resolution);
	return rc < 0 || resolution.outcome == -EBADMSG || resolution.outcome == ESC_UNRESOLVED
		       ? rc
		       : resolution.outcome;
}

static void visit(struct invalidation *pass, struct esc_entry *entry, enum esc_dirty dirty);

/* Pins each child, since a handler may run this while the main thread evicts. */
static void visit_children(struct invalidation *pass, const struct esc_entry *entry) {
	struct esc_table *table = &pass->fs->table;
	ESC_LOCKED(&table->mutex);
	for (struct esc_entry *child = esc_at(table, entry->first_child); child;
	     child = esc_at(table, child->next_sibling)) {
		child->resolutions++;
		pthread_mutex_unlock(&table->mutex);
		visit(pass, child, ESC_DIRTY_BELOW);
		pthread_mutex_lock(&table->mutex);
		child->resolutions--;
	}
}

static bool is_stalled(const struct invalidation *pass) {
	return pass->wasted_ms > WASTED_MS_MAX;
}

static void visit(struct invalidation *pass, struct esc_entry *entry, enum esc_dirty dirty) {
	struct esc_table *table = &pass->fs->table;
	pthread_mutex_lock(&table->mutex);
	bool is_cached = entry->inodes, listed = entry->listed;
	pthread_mutex_unlock(&table->mutex);
	int64_t began = esc_clock_monotonic();
	if (is_cached && pass->names && !is_stalled(pass) && refresh(pass->fs, entry, listed) < 0) {
		pass->wasted_ms += (int)((esc_clock_monotonic() - began) / ESC_MILLISECOND);
		ESC_LOCKED(&table->mutex);
		try_later(pass, entry, STORE_FAILED_MS);
	}
	if (is_stalled(pass)) {
		ESC_LOCKED(&table->mutex);
		esc_entry_mark_dirty(table, entry, dirty);
		return;
	}
	pthread_mutex_lock(&table->mutex);
	/* A deleted directory can be touched for inotify only while the kernel has its name. */
	bool emits_first = entry->dir_snapshot && entry->state.type != ESC_DIRECTORY;
	pthread_mutex_unlock(&table->mutex);
	if (is_cached && !emits_first)
		notify(pass, entry);
	/* An inotify watch keeps an inode in the kernel, even after its parent has been dropped. */
	if (dirty == ESC_DIRTY_BELOW)
		visit_children(pass, entry);
	if (is_cached && pass->names && !esc_inotify_emit(pass->fs, entry)) {
		ESC_LOCKED(&table->mutex);
		try_later(pass, entry, PARKED_MS);
	}
	if (emits_first)
		notify(pass, entry);
}

static struct esc_entry *take_dirty(struct esc_table *table, esc_offset *list,
				    enum esc_dirty *ret_dirty) {
	ESC_LOCKED(&table->mutex);
	struct esc_entry *entry = esc_at(table, *list);
	if (entry) {
		*list = entry->next_dirty;
		*ret_dirty = entry->dirty;
		entry->dirty = ESC_CLEAN;
	}
	return entry;
}

int esc_invalidate_changes(struct esc_fs *fs) {
	struct invalidation pass = { .fs = fs, .names = true, .again = NOTHING_LEFT };
	struct esc_err err = { 0 };
	if (esc_service_sync(fs->service, ESC_BLOCKING, &err) < 0) {
		if (strcmp(err.msg, fs->sync_error.msg) != 0)
			fs->options->report(err.msg);
		fs->sync_error = err;
		return STORE_FAILED_MS;
	}
	esc_err_clear(&fs->sync_error);
	/* Entries that become dirty from now on are left to the next call, so that this one
	 * ends. */
	pthread_mutex_lock(&fs->table.mutex);
	esc_offset list = fs->table.super->dirty;
	fs->table.super->dirty = 0;
	pthread_mutex_unlock(&fs->table.mutex);
	enum esc_dirty dirty;
	for (struct esc_entry *entry; (entry = take_dirty(&fs->table, &list, &dirty));)
		visit(&pass, entry, dirty);
	return is_stalled(&pass) ? pass.wasted_ms : pass.again;
}

int esc_invalidate_policy(struct esc_fs *fs, struct esc_entry *policy_owner) {
	struct invalidation pass = { .fs = fs, .names = false, .again = NOTHING_LEFT };
	if (refresh(fs, policy_owner, false) < 0)
		return -EIO;
	visit(&pass, policy_owner, policy_owner->depth == ESC_ENV ? ESC_DIRTY_BELOW : ESC_DIRTY);
	if (pass.again != NOTHING_LEFT)
		eventfd_write(fs->wake, 1);
	return 0;
}
