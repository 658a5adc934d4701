/* The files of .esc/ that hold an environment's variables, each in a dialect. */
#include "core/format/dialect.h"
#include "core/service/tree/rendering.h"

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

static int write_variables(const struct esc_walk *walk, struct esc_buf *buf, struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_variables variables = esc_variables_of(&arena, walk->value);
	for (size_t i = 0; i < variables.count; i++)
		if (variables.items[i].is_file)
			variables.items[i].text = path_of(walk, variables.items[i].name, &arena);
	if (arena.exhausted)
		return esc_fail_memory(err);
	const struct esc_dialect *dialect = esc_dialect_find(walk->dialect);
	if (dialect)
		return esc_dialect_render(dialect, variables, buf, err);
	return esc_fail(err, -EINVAL, "there is no dialect %s", walk->dialect);
}

int esc_walk_variables(struct esc_walk *walk) {
	int rc = esc_walk_evaluate(walk, ESC_NEED_VARIABLES);
	walk->variant = walk->search->site.directory;
	return rc != 0 ? rc : esc_walk_arrive_at_rendering(walk, walk->dialect, write_variables);
}
