#include "client/cli/apply/folder.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "client/cli/common/io.h"

struct reader {
	struct esc_arena *arena;
	struct esc_apply_args *args;
	struct esc_buf *metadata_items;
	struct esc_err *err;
};

static int ignore(const struct reader *reader, const char *path, const char *reason) {
	esc_buf_printf(reader->metadata_items, "warning: ignoring %s: %s\n", ESC_QUOTE_TEXT(path),
		       reason);
	return 0;
}

static int read_file(const struct reader *reader, const char *path, const char *entry,
		     struct esc_name name, mode_t mode) {
	struct esc_apply_args *args = reader->args;
	const char *dot = strrchr(entry, '.');
	struct esc_str suffix = esc_str_of(dot ? dot : "");
	bool is_yaml = esc_str_is_nocase(suffix, ".yaml") || esc_str_is_nocase(suffix, ".yml");
	if (name.level != ESC_PROJECT || !is_yaml)
		return ignore(reader, path, "a definition is at PROJECT/ENV.yaml");
	if (strchr(entry, '@'))
		return ignore(reader, path, "it stands for a pinned import, which only eval reads");
	if (!esc_str_is(suffix, ".yaml"))
		return esc_fail(reader->err, -EINVAL, "%s must end in .yaml; rename it",
				ESC_QUOTE_TEXT(path));
	if (!S_ISREG(mode))
		return esc_fail(reader->err, -EINVAL, "%s is not a regular file",
				ESC_QUOTE_TEXT(path));

	struct esc_apply_item item = { .name = name, .label = esc_str_of(path) };
	int rc = esc_name_append(&item.name, (struct esc_str){ entry, strlen(entry) - suffix.len },
				 reader->err);
	if (rc < 0)
		return esc_fail(reader->err, rc, "%s", ESC_QUOTE_TEXT(path));
	rc = esc_read_definition(path, reader->arena, &item.text, reader->err);
	if (rc == 0)
		ESC_APPEND(reader->arena, args->items, args->count, item);
	return rc;
}

static int read_directory(const struct reader *reader, const char *path,
			  const struct esc_name *name);

static int read_entry(const struct reader *reader, const char *dir, const char *entry,
		      struct esc_name name) {
	struct esc_arena *arena = reader->arena;
	const char *slash = dir[strlen(dir) - 1] == '/' ? "" : "/";
	const char *path = esc_arena_printf(arena, "%s%s%s", dir, slash, entry).ptr;
	struct stat status;
	if (arena->exhausted)
		return esc_fail_memory(reader->err);
	if (stat(path, &status) < 0)
		return esc_fail_errno(reader->err, "cannot read %s", ESC_QUOTE_TEXT(path));
	if (name.level == ESC_PROJECT || !S_ISDIR(status.st_mode))
		return read_file(reader, path, entry, name, status.st_mode);
	int rc = esc_name_append(&name, esc_str_of(entry), reader->err);
	return rc < 0 ? esc_fail(reader->err, rc, "%s", ESC_QUOTE_TEXT(path))
		      : read_directory(reader, path, &name);
}

static int read_directory(const struct reader *reader, const char *path,
			  const struct esc_name *name) {
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, alphasort), rc = 0;
	if (count < 0)
		return esc_fail_errno(reader->err, "cannot list %s", ESC_QUOTE_TEXT(path));
	for (int i = 0; i < count; i++) {
		if (rc == 0 && entries[i]->d_name[0] != '.')
			rc = read_entry(reader, path, entries[i]->d_name, *name);
		free(entries[i]);
	}
	free((void *)entries);
	return rc;
}

int esc_folder_read(const char *dir, const struct esc_name *org, struct esc_arena *arena,
		    struct esc_apply_args *args, struct esc_buf *metadata_items,
		    struct esc_err *err) {
	int rc = read_directory(&(struct reader){ .arena = arena,
						  .args = args,
						  .metadata_items = metadata_items,
						  .err = err },
				dir, org);
	if (rc == 0 && arena->exhausted)
		return esc_fail_memory(err);
	if (rc == 0 && !args->count)
		return esc_fail(err, -ENOENT,
				"%s holds no definition; put each at PROJECT/ENV.yaml",
				ESC_QUOTE_TEXT(dir));
	return rc;
}
