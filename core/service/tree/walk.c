#include "core/service/tree/walk.h"

#include "core/service/txn/authz.h"

bool esc_walk_next(struct esc_walk *walk, struct esc_str *ret_part) {
	if (!walk->rest.len)
		return false;
	esc_str_cut(walk->rest, '/', ret_part, &walk->rest);
	return true;
}

static int load_bytes(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct esc_walk *walk = context;
	ESC_BUF(buf);
	int rc = walk->write(walk, &buf);
	if (rc >= 0)
		*(struct esc_str *)item->content = esc_buf_to_arena(&buf, &item->arena);
	return item->arena.exhausted ? esc_fail_memory(err) : ESC_MIN(rc, 0);
}

int esc_walk_arrive(struct esc_walk *walk, enum esc_file_type type, esc_walk_writer *write) {
	struct esc_file *file = walk->file;
	if (walk->rest.len)
		return 0;
	file->type = type;
	if (file->is_pending || (type == ESC_DIRECTORY && !walk->search->wants_content))
		return 0;

	const struct esc_cached *basis =
		file->held_content ? file->held_content : file->held_record;
	const uint64_t serials[] = { file->stamp.record, file->stamp.content, basis->serial };
	ESC_BUF(text);
	esc_buf_add(&text, walk->search->path);
	esc_buf_puts(&text, "///");
	size_t key_len = text.len;
	esc_buf_add(&text, (struct esc_str){ (const char *)serials, sizeof(serials) });
	esc_buf_add(&text, walk->variant);
	if (text.failed)
		return esc_fail_memory(walk->err);
	walk->write = write;
	struct esc_fetch fetch = { .key = esc_str_slice(esc_buf_str(&text), 0, key_len),
				   .owner = basis->owner,
				   .blocking = walk->search->blocking,
				   .content_size = sizeof(struct esc_str),
				   .load = load_bytes,
				   .context = walk,
				   .generation = esc_str_from(esc_buf_str(&text), key_len) };
	int rc = esc_cache_get(&walk->service->cache, &fetch, &file->held_bytes, walk->err);
	if (rc == 0)
		file->bytes = *(const struct esc_str *)file->held_bytes->content;
	return rc;
}

int esc_walk_arrive_at_bytes(struct esc_walk *walk, struct esc_str bytes) {
	if (!walk->rest.len) {
		walk->file->type = ESC_REGULAR;
		walk->file->bytes = bytes;
	}
	return 0;
}

struct esc_revision esc_walk_revision(const struct esc_walk *walk) {
	return esc_revision_of(walk->service, walk->file->record, walk->file->revision);
}

int esc_walk_snapshot(struct esc_walk *walk) {
	struct esc_file *file = walk->file;
	int rc = esc_revision_snapshot(esc_walk_revision(walk), walk->search->blocking,
				       &file->held_content, walk->err);
	if (rc < 0)
		return rc;
	const struct esc_snapshot *snapshot = file->held_content->content;
	const struct esc_caller *caller = walk->search->lease_request.caller;
	file->stamp.content = file->held_content->serial;
	file->modified = ESC_MAX(file->modified, snapshot->modified);
	file->subjects = snapshot->subjects;
	/* The kernel is trusted with the groups here. The open itself is judged afterwards. */
	walk->is_shut_out = snapshot->program && caller &&
			    esc_tree_permit(&(struct esc_open_check){
				    .caller = caller,
				    .kernel_checked = true,
				    .file = file,
				    .effective_caller = walk->search->effective_caller }) < 0;
	return 0;
}

/* Values and tags */

void esc_walk_list_tags(const struct esc_walk *walk, enum esc_file_type type, const char *prefix,
			struct esc_buf *buf) {
	const struct esc_record *record = walk->file->record;
	esc_listing_add(buf, type, prefix, ESC_STR(ESC_LATEST));
	for (size_t i = 0; i < record->tag_count; i++)
		esc_listing_add(buf, type, prefix, record->tags[i].name);
}

static int list_values(const struct esc_walk *walk, struct esc_buf *buf) {
	if (walk->beside_tags)
		esc_walk_list_tags(walk, ESC_DIRECTORY, "@", buf);
	esc_listing_add_children(buf, walk->value, esc_walk_depth(walk), walk->variant);
	return 0;
}

static int arrive_at_directory(struct esc_walk *walk) {
	ESC_BUF(nulls);
	int rc = walk->search->wants_content && !walk->file->is_pending
			 ? esc_walk_find_nulls(walk, &nulls)
			 : 0;
	walk->variant = esc_buf_str(&nulls);
	walk->file->value = walk->search->wants_content ? walk->value : NULL;
	walk->file->depth_of_keys = esc_walk_depth(walk);
	if (!walk->keys.len) /* as if it had not been listed */
		walk->file->stamp.content = 0;
	return rc < 0 ? rc : esc_walk_arrive(walk, ESC_DIRECTORY, list_values);
}

/* Takes the parts of the path up to a `.esc`, and that too. Returns whether there is one. */
static bool take_keys(struct esc_walk *walk) {
	walk->keys = esc_str_slice(walk->rest, 0, 0);
	for (struct esc_str part; esc_walk_next(walk, &part);) {
		if (esc_str_is(part, ESC_META_DIR))
			return true;
		walk->keys.len = (size_t)(part.ptr + part.len - walk->keys.ptr);
		walk->beside_tags = false;
	}
	return false;
}

static int walk_values(struct esc_walk *walk) {
	bool to_meta = take_keys(walk), lists = !to_meta && walk->search->wants_content;
	enum esc_need need = lists ? ESC_NEED_NAMES : ESC_NEED_BYTES;
	/* The revision exists whatever it gives, so that .esc/errors is always within reach. */
	enum esc_file_type type = ESC_DIRECTORY;
	if (walk->keys.len || lists) {
		int rc = esc_walk_evaluate(walk, to_meta ? ESC_NEED_TYPE : need);
		if (rc < 0)
			return rc;
		type = esc_file_type_of(walk->value);
	}
	if (type == ESC_DIRECTORY)
		return to_meta ? esc_walk_dot_esc(walk) : arrive_at_directory(walk);
	if (type != ESC_REGULAR || to_meta)
		return 0;
	return esc_walk_arrive_at_bytes(walk,
					walk->file->is_pending ? ESC_STR("") : walk->value->text);
}

int esc_walk_choose_revision(struct esc_walk *walk, struct esc_str text) {
	const struct esc_record *record = walk->file->record;
	struct esc_version version;
	if (!text.len || esc_version_parse(text, &version, NULL) < 0)
		return 0;
	int rc = esc_record_readable(record, &version, &walk->file->revision, NULL);
	/* A name that is missing may be that of a tag which is damaged. */
	return rc == -EIO ? esc_record_require(record, ESC_PART_TAGS, walk->err) : rc == 0;
}

static int walk_env(struct esc_walk *walk) {
	walk->file->revision = walk->file->record->latest;
	walk->beside_tags = !esc_str_starts(walk->rest, "@");
	struct esc_str part;
	int rc = !walk->beside_tags && esc_walk_next(walk, &part)
			 ? esc_walk_choose_revision(walk, esc_str_from(part, 1))
			 : 1;
	if (rc <= 0)
		return rc;
	walk->file->takes_rwx = esc_revision_takes_rwx(walk->file->record, walk->file->revision);
	rc = walk_values(walk);
	if (walk->keys.len &&
	    (walk->search->lease_request.caller || walk->search->wants_secret_tail))
		esc_walk_hide_secret_keys(walk);
	return rc;
}

/* Orgs, projects and environments */

static int write_link(const struct esc_walk *walk, struct esc_buf *buf) {
	esc_buf_printf(buf, "%s/@%.*s", esc_name_from(&walk->file->record->name, ESC_ENV),
		       (int)walk->link.len, walk->link.ptr);
	return 0;
}

static int list_children(const struct esc_walk *walk, struct esc_buf *buf) {
	const struct esc_names *names = walk->file->held_content->content;
	for (size_t i = 0; i < names->count; i++)
		esc_listing_add(buf, ESC_DIRECTORY, "", names->items[i]);
	return 0;
}

static int arrive_at_folder(struct esc_walk *walk) {
	struct esc_file *file = walk->file;
	int rc = walk->search->wants_content
			 ? esc_catalog_children(walk->service, &file->record->name,
						walk->search->blocking, &file->held_content,
						walk->err)
			 : 0;
	return rc < 0 ? rc : esc_walk_arrive(walk, ESC_DIRECTORY, list_children);
}

static int list_nothing(const struct esc_walk *walk, struct esc_buf *buf) {
	(void)walk, (void)buf;
	return 0;
}

/* A closed environment is empty to a search with no caller, so that what was cached of it goes. */
static int walk_closed(struct esc_walk *walk, bool is_link) {
	bool enters = is_link || walk->rest.len || walk->search->wants_content;
	if (enters && walk->search->lease_request.caller)
		return -EACCES;
	return is_link ? 0 : esc_walk_arrive(walk, ESC_DIRECTORY, list_nothing);
}

struct folder {
	struct esc_service *service;
	struct esc_name name;
};

static int load_policy(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct folder *folder = context;
	ESC_HELD(held);
	struct esc_policy *policy = item->content;
	int rc = esc_catalog_record(folder->service, &folder->name, ESC_BLOCKING, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	*policy = record->exists ? record->policy : (struct esc_policy){ .mode = 0111 };
	return 0;
}

static enum esc_level level_of(struct esc_str path) {
	size_t parts = path.len > 0;
	for (size_t i = 0; i < path.len; i++)
		parts += path.ptr[i] == '/';
	return (enum esc_level)ESC_MIN(parts, ESC_ENV);
}

/* The kernel does not look above a working directory or a bind mount, so an open must. Policies
 * are cached apart from records, which expire where a service is polled. */
static int hold_policies_above(struct esc_walk *walk, const struct esc_name *name) {
	int rc = 0;
	for (enum esc_level level = ESC_MAX(level_of(walk->search->site.root), ESC_ORG);
	     rc == 0 && level < name->level; level++) {
		struct folder folder = { walk->service, esc_name_ancestor(name, level) };
		char key[2 + sizeof(name->text)] = { '\0', 'p' };
		size_t len = (size_t)(stpcpy(key + 2, folder.name.text) - key);
		struct esc_fetch fetch = { .key = { key, len },
					   .owner = esc_str_of(folder.name.text),
					   .blocking = walk->search->blocking,
					   .content_size = sizeof(struct esc_policy),
					   .load = load_policy,
					   .context = &folder };
		rc = esc_cache_get(&walk->service->cache, &fetch,
				   &walk->file->held_above[level - ESC_ORG], walk->err);
	}
	return rc;
}

static int walk_names(struct esc_walk *walk) {
	struct esc_file *file = walk->file;
	struct esc_name name = { 0 };
	bool is_link = false;
	for (struct esc_str part; name.level < ESC_ENV && esc_walk_next(walk, &part);) {
		is_link = name.level == ESC_PROJECT && esc_str_cut(part, '@', &part, &walk->link);
		if (esc_name_append(&name, part, NULL) < 0)
			return 0;
	}
	int rc = esc_catalog_record(walk->service, &name, walk->search->blocking,
				    &file->held_record, walk->err);
	if (rc < 0)
		return rc;
	const struct esc_record *record = file->held_record->content;
	file->stamp.record = file->held_record->serial;
	file->renews = file->held_record->expires;
	if (!record->exists)
		return 0;
	rc = walk->search->lease_request.caller ? hold_policies_above(walk, &name) : 0;
	if (rc < 0)
		return rc;
	file->record = record;
	file->modified = record->modified;
	file->subjects = (struct esc_ids){ &record->id, 1 };
	if (record->is_closed)
		return walk_closed(walk, is_link);
	if (is_link) {
		rc = esc_walk_choose_revision(walk, walk->link);
		return rc > 0 ? esc_walk_arrive(walk, ESC_SYMLINK, write_link) : rc;
	}
	return name.level == ESC_ENV ? walk_env(walk) : arrive_at_folder(walk);
}

static int find_once(struct esc_service *service, const struct esc_search *search,
		     struct esc_file *ret, struct esc_err *err) {
	*ret = (struct esc_file){ .is_polled = service->backend->poll_ttl };
	int rc = esc_service_sync(service, search->blocking, err);
	if (rc < 0)
		return rc;
	rc = walk_names(&(struct esc_walk){ .service = service,
					    .search = search,
					    .rest = search->path,
					    .file = ret,
					    .err = err });
	if (rc == -ENOENT) { /* it was deleted during the walk */
		esc_err_clear(err);
		ret->type = ESC_NO_FILE;
		rc = 0;
	}
	return rc;
}

int esc_tree_find(struct esc_service *service, const struct esc_search *search,
		  struct esc_file *ret, struct esc_err *err) {
	int rc = find_once(service, search, ret, err);
	for (int tries = 1; rc == -ESTALE && tries < ESC_STALE_TRIES_MAX; tries++) {
		esc_file_done(ret);
		esc_err_clear(err);
		rc = find_once(service, search, ret, err);
	}
	return rc;
}

void esc_file_done(struct esc_file *file) {
	for (size_t i = 0; i < ESC_COUNT(file->held_above); i++)
		esc_cached_release(&file->held_above[i]);
	esc_cached_release(&file->held_record);
	esc_cached_release(&file->held_content);
	esc_cached_release(&file->held_bytes);
}
