/* Writes an environment's `files` as real files, in a private directory. */
#include "client/cli/open/open.h"

enum {
	EXTENSION_BYTES_MAX = 32
};

/* The longest ending that starts with a dot and is safe in a name, such as `.tar.gz`. */
static struct esc_str extension_of(struct esc_str key) {
	for (size_t at = key.len - ESC_MIN(key.len, EXTENSION_BYTES_MAX); at + 1 < key.len; at++)
		if (key.ptr[at] == '.' && esc_str_is_word(esc_str_from(key, at), "._-"))
			return esc_str_from(key, at);
	return ESC_STR("");
}

const char *esc_file_name(struct esc_arena *arena, size_t number, struct esc_str key) {
	struct esc_str extension = extension_of(key);
	return esc_arena_printf(arena, "file-%zu%.*s", number, (int)extension.len, extension.ptr)
		.ptr;
}

int esc_files_write(struct esc_private_dir *dir, struct esc_variables variables,
		    struct esc_arena *arena, struct esc_err *err) {
	for (size_t i = 0, written = 0; i < variables.count; i++) {
		struct esc_variable *variable = &variables.items[i];
		if (!variable->is_file)
			continue;
		const char *name = esc_file_name(arena, ++written, variable->name);
		const char *path = "";
		int rc = esc_private_dir_make(dir, err);
		if (rc == 0)
			rc = esc_private_dir_write(dir, name, variable->text, arena, &path, err);
		if (rc < 0)
			return esc_fail(err, rc, "files[%s]", ESC_QUOTE(variable->name));
		variable->text = esc_str_of(path);
	}
	return 0;
}
