#include "core/service/tree.h"

#include <inttypes.h>

#include "core/service/walk.h"

bool esc_walk_next(struct esc_walk *walk, struct esc_str *ret_part) {
	if (!walk->rest.len)
		return false;
	esc_str_cut(walk->rest, '/', ret_part, &walk->rest);
	return true;
}

static int load_bytes(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct esc_walk *walk = context;
	ESC_BUF(buf);
	int rc = walk->write(walk, &buf, err);
	if (rc < 0)
		return rc;
	struct esc_str *bytes = ESC_NEW(&item->arena, struct esc_str, 1);
	if (bytes)
		*bytes = esc_buf_keep(&buf, &item->arena);
	item->content = bytes;
	return 0;
}

int esc_walk_arrive(struct esc_walk *walk, enum esc_file_type type, esc_walk_writer *write) {
	struct esc_file *file = walk->file;
	if (walk->rest.len)
		return 0;
	file->type = type;
	if (type == ESC_DIRECTORY && !walk->search->list)
		return 0;

	const struct esc_cached *basis =
		file->held_content ? file->held_content : file->held_record;
	struct esc_str path = walk->search->path;
	ESC_ARENA(arena);
	struct esc_str key =
		esc_arena_printf(&arena, "%.*s//%" PRIu64 "/%" PRIu64 "/%" PRIu64, (int)path.len,
				 path.ptr, file->stamp.record, file->stamp.content, basis->serial);
	if (arena.exhausted)
		return esc_fail_memory(walk->err);
	walk->write = write;
	struct esc_fetch fetch = { key, basis->owner, walk->search->patience, load_bytes, walk };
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
	return (struct esc_revision){ walk->service, walk->file->record, walk->file->revision };
}

int esc_walk_snapshot(struct esc_walk *walk, const struct esc_snapshot **ret) {
	struct esc_file *file = walk->file;
	int rc = esc_revision_snapshot(esc_walk_revision(walk), walk->search->patience,
				       &file->held_content, walk->err);
	if (rc < 0)
		return rc;
	*ret = file->held_content->content;
	file->stamp.content = file->held_content->serial;
	file->modified = ESC_MAX(file->modified, (*ret)->modified);
	file->subjects = (*ret)->subjects;
	return 0;
}

int esc_walk_evaluate(struct esc_walk *walk) {
	if (walk->value)
		return 0;
	const struct esc_snapshot *snapshot;
	int rc = esc_walk_snapshot(walk, &snapshot);
	if (rc < 0)
		return rc;
	walk->value = snapshot->root;
	return walk->value ? 0 : -EBADMSG;
}

/* Values and tags */

void esc_walk_list_tags(const struct esc_walk *walk, enum esc_file_type type, const char *prefix,
			struct esc_buf *buf) {
	const struct esc_record *record = walk->file->record;
	esc_listing_add(buf, type, prefix, ESC_STR(ESC_LATEST));
	for (size_t i = 0; i < record->tag_count; i++)
		esc_listing_add(buf, type, prefix, record->tags[i].name);
}

static int list_values(const struct esc_walk *walk, struct esc_buf *buf, struct esc_err *err) {
	(void)err;
	if (walk->beside_tags)
		esc_walk_list_tags(walk, ESC_DIRECTORY, "@", buf);
	esc_listing_add_children(buf, walk->value, walk->depth);
	return 0;
}

/* It exists whatever the evaluation gives, so that .esc/errors is always within reach. */
static int arrive_at_revision(struct esc_walk *walk) {
	int rc = walk->search->list ? esc_walk_evaluate(walk) : 0;
	walk->file->stamp.content = 0;
	return rc < 0 ? rc : esc_walk_arrive(walk, ESC_DIRECTORY, list_values);
}

static int walk_values(struct esc_walk *walk) {
	if (!walk->rest.len)
		return arrive_at_revision(walk);
	for (struct esc_str part; esc_walk_next(walk, &part);) {
		if (esc_str_is(part, ESC_META_DIR))
			return esc_walk_meta(walk);
		int rc = esc_walk_evaluate(walk);
		if (rc < 0)
			return rc;
		walk->value = esc_filename_find(walk->value, part, walk->depth);
		walk->depth = ESC_NESTED;
		walk->beside_tags = false;
		if (esc_file_type_of(walk->value) == ESC_NO_FILE)
			return 0;
		if (esc_file_type_of(walk->value) == ESC_REGULAR)
			return esc_walk_arrive_at_bytes(walk, walk->value->text);
	}
	return esc_walk_arrive(walk, ESC_DIRECTORY, list_values);
}

bool esc_walk_choose_revision(struct esc_walk *walk, struct esc_str text) {
	struct esc_version version;
	return text.len && esc_version_parse(text, &version, NULL) == 0 &&
	       esc_record_readable(walk->file->record, &version, &walk->file->revision, NULL) == 0;
}

static int walk_env(struct esc_walk *walk) {
	walk->file->revision = walk->file->record->latest;
	walk->beside_tags = !esc_str_starts(walk->rest, "@");
	struct esc_str part;
	if (!walk->beside_tags && esc_walk_next(walk, &part) &&
	    !esc_walk_choose_revision(walk, esc_str_from(part, 1)))
		return 0;
	return walk_values(walk);
}

/* Orgs, projects and environments */

static int write_link(const struct esc_walk *walk, struct esc_buf *buf, struct esc_err *err) {
	(void)err;
	esc_buf_printf(buf, "%s/@%.*s", esc_name_from(&walk->file->record->name, ESC_ENV),
		       (int)walk->link.len, walk->link.ptr);
	return 0;
}

static int list_children(const struct esc_walk *walk, struct esc_buf *buf, struct esc_err *err) {
	(void)err;
	const struct esc_names *names = walk->file->held_content->content;
	for (size_t i = 0; i < names->count; i++)
		esc_listing_add(buf, ESC_DIRECTORY, "", names->items[i]);
	return 0;
}

static int arrive_at_folder(struct esc_walk *walk) {
	struct esc_file *file = walk->file;
	int rc = walk->search->list ? esc_catalog_children(walk->service, &file->record->name,
							   walk->search->patience,
							   &file->held_content, walk->err)
				    : 0;
	return rc < 0 ? rc : esc_walk_arrive(walk, ESC_DIRECTORY, list_children);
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
	int rc = esc_catalog_record(walk->service, &name, walk->search->patience,
				    &file->held_record, walk->err);
	if (rc < 0)
		return rc;
	const struct esc_record *record = file->held_record->content;
	file->stamp.record = file->held_record->serial;
	if (!record->exists)
		return 0;
	file->record = record;
	file->modified = record->modified;
	file->subjects = (struct esc_ids){ &record->id, 1 };
	if (is_link)
		return esc_walk_choose_revision(walk, walk->link)
			       ? esc_walk_arrive(walk, ESC_SYMLINK, write_link)
			       : 0;
	return name.level == ESC_ENV ? walk_env(walk) : arrive_at_folder(walk);
}

int esc_tree_find(struct esc_service *service, const struct esc_search *search,
		  struct esc_file *ret, struct esc_err *err) {
	*ret = (struct esc_file){ 0 };
	int rc = esc_service_catch_up(service, search->patience, err);
	if (rc < 0)
		return rc;
	rc = walk_names(&(struct esc_walk){ service, search, search->path, ret, err });
	if (rc == -ENOENT) { /* it was deleted during the walk */
		esc_err_clear(err);
		ret->type = ESC_NO_FILE;
		rc = 0;
	}
	return rc;
}

void esc_file_done(struct esc_file *file) {
	esc_cached_release(&file->held_record);
	esc_cached_release(&file->held_content);
	esc_cached_release(&file->held_bytes);
}
