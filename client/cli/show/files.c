#include "client/cli/show/files.h"

#include <stdio.h>

int esc_files_write(struct esc_private_dir *dir, struct esc_variables variables,
		    struct esc_arena *arena, struct esc_err *err) {
	for (size_t i = 0, written = 0; i < variables.count; i++) {
		struct esc_variable *variable = &variables.items[i];
		if (!variable->is_file)
			continue;
		/* Not the variable's name, which may be any text, and may come from a secret. */
		char name[sizeof("file-18446744073709551615")];
		(void)snprintf(name, sizeof(name), "file-%zu", ++written);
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
