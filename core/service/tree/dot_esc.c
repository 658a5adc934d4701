/* The files of .esc/, one row of meta_files each. */
#include <inttypes.h>

#include "core/format/dialect.h"
#include "core/model/user.h"
#include "core/service/env/referrer.h"
#include "core/service/eval/partial_eval.h"
#include "core/service/tree/walk.h"

/* Only ENV/.esc can be written to, and not the .esc under a tag. */
static void give_role(struct esc_walk *walk, enum esc_role role) {
	walk->file->role = walk->beside_tags ? role : ESC_FIXED;
}

static int find_definition(struct esc_walk *walk) {
	struct esc_file *file = walk->file;
	give_role(walk, ESC_DEFINITION);
	int rc = esc_revision_definition(esc_walk_revision(walk), walk->search->blocking,
					 &file->held_content, walk->err);
	return rc < 0 ? rc
		      : esc_walk_arrive_at_bytes(
				walk, *(const struct esc_str *)file->held_content->content);
}

static int write_variant(const struct esc_walk *walk, struct esc_buf *buf) {
	esc_buf_add(buf, walk->variant);
	return 0;
}

static int find_errors(struct esc_walk *walk) {
	struct esc_file *file = walk->file;
	int rc = esc_walk_snapshot(walk);
	if (rc == 0 && esc_search_opens(walk->search) &&
	    ((const struct esc_snapshot *)file->held_content->content)->is_unchecked)
		rc = esc_walk_evaluate(walk, ESC_NEED_NAMES);
	if (rc != 0 && rc != -EBADMSG)
		return rc;
	const struct esc_snapshot *snapshot = file->held_content->content;
	ESC_BUF(errors);
	esc_buf_add(&errors, snapshot->errors);
	esc_partial_eval_explain(esc_walk_revision(walk), &errors);
	if (walk->beside_tags)
		esc_write_errors_get(&walk->service->write_errors, file->record, &errors);
	walk->variant = esc_buf_str(&errors);
	rc = errors.failed ? esc_fail_memory(walk->err)
			   : esc_walk_arrive(walk, ESC_REGULAR, write_variant);
	if (file->held_bytes)
		file->stamp.content = file->held_bytes->serial;
	return rc;
}

static void write_saved(struct esc_buf *buf, const struct esc_record *record,
			const struct esc_revision_info *saved) {
	esc_buf_printf(buf, "%" PRIu32 "\t", saved->revision);
	esc_buf_time(buf, saved->made.time);
	esc_buf_printf(buf, "\t%s", esc_user_name(saved->made.uid).text);
	if (saved->revision == record->latest)
		esc_buf_puts(buf, "\t@" ESC_LATEST);
	for (size_t i = 0; i < record->tag_count; i++)
		if (record->tags[i].revision == saved->revision)
			esc_buf_printf(buf, "\t@%s", record->tags[i].name.ptr);
	esc_buf_puts(buf, esc_record_retraction(record, saved->revision) ? "\tretracted\n" : "\n");
}

static int write_history(const struct esc_walk *walk, struct esc_buf *buf) {
	ESC_ARENA(arena);
	struct esc_history history = { 0 };
	int rc = walk->service->backend->ops->history(walk->service, walk->file->record, &arena,
						      &history, walk->err);
	for (size_t i = ESC_MIN(history.count, walk->file->revision); rc == 0 && i-- > 0;)
		write_saved(buf, walk->file->record, &history.items[i]);
	return rc;
}

static int find_history(struct esc_walk *walk) {
	return esc_walk_arrive(walk, ESC_REGULAR, write_history);
}

static int load_referrers(void *context, struct esc_cached *item, struct esc_err *err) {
	const struct esc_walk *walk = context;
	int rc = walk->service->backend->ops->referrers(walk->service, walk->file->record,
							&item->arena, item->content, err);
	return rc == ESC_INCOMPLETE ? -EIO : rc;
}

static int write_referrers(const struct esc_walk *walk, struct esc_buf *buf) {
	const struct esc_referrers *referrers = walk->file->held_content->content;
	for (const struct esc_referrer *it = referrers->items;
	     it && it < referrers->items + referrers->count; it++) {
		esc_version_write(buf, &it->version);
		esc_buf_printf(buf, "\t%s@%" PRIu32 "\n", esc_name_from(&it->name, ESC_PROJECT),
			       it->revision);
	}
	return 0;
}

static int find_referrers(struct esc_walk *walk) {
	struct esc_file *file = walk->file;
	ESC_ARENA(arena);
	struct esc_str owner = esc_arena_printf(&arena, "%s/", file->record->name.text);
	struct esc_str key = esc_arena_printf(&arena, "%s/%" PRIu64, owner.ptr, file->stamp.record);
	struct esc_fetch fetch = { .key = key,
				   .owner = owner,
				   .blocking = walk->search->blocking,
				   .content_size = sizeof(struct esc_referrers),
				   .load = load_referrers,
				   .context = walk };
	int rc = arena.exhausted ? esc_fail_memory(walk->err)
				 : esc_cache_get(&walk->service->cache, &fetch, &file->held_content,
						 walk->err);
	if (rc != 0)
		return rc;
	file->stamp.content = file->held_content->serial;
	return esc_walk_arrive(walk, ESC_REGULAR, write_referrers);
}

static int write_revision(const struct esc_walk *walk, struct esc_buf *buf) {
	esc_buf_printf(buf, "%" PRIu32 "\n", walk->file->revision);
	return 0;
}

static int find_revision(struct esc_walk *walk) {
	return esc_walk_arrive(walk, ESC_REGULAR, write_revision);
}

static int list_tags(const struct esc_walk *walk, struct esc_buf *buf) {
	esc_walk_list_tags(walk, ESC_REGULAR, "", buf);
	return 0;
}

static int find_tags(struct esc_walk *walk) {
	struct esc_str name;
	if (!esc_walk_next(walk, &name)) {
		give_role(walk, ESC_TAG_FOLDER);
		return esc_walk_arrive(walk, ESC_DIRECTORY, list_tags);
	}
	give_role(walk, esc_tree_role_in(ESC_TAG_FOLDER, name));
	int rc = esc_is_digit(name.ptr[0]) ? 0 : esc_walk_choose_revision(walk, name);
	return rc > 0 ? find_revision(walk) : rc;
}

/* As esc_walk_arrive() at a file that shows values in a format. If the format cannot carry them
 * (-EINVAL), the file still exists: an open of it fails, and .esc/errors has the reason. */
static int arrive_at_rendering(struct esc_walk *walk, const char *format, esc_walk_writer *write) {
	struct esc_file *file = walk->file;
	int rc = esc_walk_arrive(walk, ESC_REGULAR, write);
	if (rc != -EINVAL)
		return rc;
	file->is_pending = !esc_search_opens(walk->search);
	ESC_BUF(subject); /* each directory of values has renderings of its own */
	esc_buf_printf(&subject, "%s/", format);
	esc_buf_add(&subject, walk->keys);
	rc = file->is_pending
		     ? 0
		     : esc_partial_eval_cache_error(esc_walk_revision(walk), file->held_content,
						    esc_buf_str(&subject), walk->err);
	esc_err_clear(walk->err);
	return rc;
}

/* Where a member of `files` is, beside the .esc/ that is being read. */
static struct esc_str path_of(const struct esc_walk *walk, struct esc_str name,
			      struct esc_arena *arena) {
	const char *section = esc_variable_section(true);
	if (esc_value_member(esc_value_member(walk->value, esc_str_of(section)), name)->kind ==
	    ESC_NULL)
		return ESC_STR("/dev/null");
	const struct esc_mount_location *site = &walk->search->site;
	struct esc_str path = walk->search->path;
	struct esc_str between = esc_str_slice(path, site->root.len + (site->root.len > 0),
					       (size_t)(walk->keys.ptr - path.ptr));
	return esc_arena_printf(arena, "%.*s/%.*s%s/%s", (int)site->directory.len,
				site->directory.ptr, (int)between.len, between.ptr, section,
				esc_filename_of_key(name, ESC_NESTED).text);
}

static int write_variables(const struct esc_walk *walk, struct esc_buf *buf) {
	ESC_ARENA(arena);
	struct esc_variables variables = esc_variables_of(&arena, walk->value);
	for (size_t i = 0; i < variables.count; i++)
		if (variables.items[i].is_file)
			variables.items[i].text = path_of(walk, variables.items[i].name, &arena);
	if (arena.exhausted)
		return esc_fail_memory(walk->err);
	const struct esc_dialect *dialect = esc_dialect_find(walk->dialect);
	if (dialect)
		return esc_dialect_render(dialect, variables, buf, walk->err);
	return esc_fail(walk->err, -EINVAL, "there is no dialect %s", walk->dialect);
}

static int find_variables(struct esc_walk *walk) {
	int rc = esc_walk_evaluate(walk, ESC_NEED_VARIABLES);
	walk->variant = walk->search->site.directory;
	return rc != 0 ? rc : arrive_at_rendering(walk, walk->dialect, write_variables);
}

static int write_rendering(const struct esc_walk *walk, struct esc_buf *buf) {
	return esc_format_render(walk->format, walk->value, buf, walk->err);
}

static int find_rendering(struct esc_walk *walk) {
	int rc = esc_walk_evaluate(walk, ESC_NEED_ALL);
	if (rc == 0 && esc_file_type_of(walk->value) != ESC_DIRECTORY)
		return 0;
	return rc < 0 ? rc : arrive_at_rendering(walk, walk->format->name, write_rendering);
}

static const struct meta_file {
	const char *name;
	enum esc_file_type type;
	int (*find)(struct esc_walk *walk);
	const struct esc_format *format; /* renderings are in every directory of values */
	const char *dialect;
} meta_files[] = {
	{ ESC_DEFINITION_FILE, ESC_REGULAR, find_definition },
	{ "env.docker", ESC_REGULAR, find_variables, .dialect = "docker" },
	{ "env.dotenv", ESC_REGULAR, find_variables, .dialect = "dotenv" },
	{ "env.sh", ESC_REGULAR, find_variables, .dialect = "shell" },
	{ "env.systemd", ESC_REGULAR, find_variables, .dialect = "systemd" },
	{ "errors", ESC_REGULAR, find_errors },
	{ "history", ESC_REGULAR, find_history },
	{ "referrers", ESC_REGULAR, find_referrers },
	{ "revision", ESC_REGULAR, find_revision },
	{ "tags", ESC_DIRECTORY, find_tags },
	{ "values.json", ESC_REGULAR, find_rendering, &esc_format_json },
	{ "values.yaml", ESC_REGULAR, find_rendering, &esc_format_yaml },
};

static bool is_present(const struct esc_walk *walk, const struct meta_file *meta) {
	return meta->format || !walk->keys.len;
}

static int list_meta(const struct esc_walk *walk, struct esc_buf *buf) {
	for (size_t i = 0; i < ESC_COUNT(meta_files); i++)
		if (is_present(walk, &meta_files[i]))
			esc_listing_add(buf, meta_files[i].type, "",
					esc_str_of(meta_files[i].name));
	return 0;
}

enum esc_role esc_tree_role_in(enum esc_role directory, struct esc_str name) {
	struct esc_version tag;
	/* A name with a dot in front is some editor's own file, and must not become a tag. */
	if (directory == ESC_TAG_FOLDER && esc_version_parse(name, &tag, NULL) == 0 &&
	    !tag.number && !esc_version_is_latest(&tag) && tag.tag[0] != '.')
		return ESC_TAG;
	if (directory != ESC_DOT_ESC)
		return ESC_FIXED;
	for (size_t i = 0; i < ESC_COUNT(meta_files); i++)
		if (esc_str_is(name, meta_files[i].name))
			return meta_files[i].find == find_definition ? ESC_DEFINITION : ESC_FIXED;
	return ESC_SCRATCH;
}

int esc_walk_dot_esc(struct esc_walk *walk) {
	struct esc_str part;
	if (!esc_walk_next(walk, &part)) {
		give_role(walk, ESC_DOT_ESC);
		return esc_walk_arrive(walk, ESC_DIRECTORY, list_meta);
	}
	for (size_t i = 0; i < ESC_COUNT(meta_files); i++) {
		if (esc_str_is(part, meta_files[i].name) && is_present(walk, &meta_files[i])) {
			walk->format = meta_files[i].format;
			walk->dialect = meta_files[i].dialect;
			return meta_files[i].find(walk);
		}
	}
	return 0;
}
