/* Writes an environment's `files` as real files, in a private directory. */
#pragma once

#include "client/os/private_dir.h"
#include "core/format/variables.h"

/* A file's name: a number and the key's extension, by which programs choose a parser. The rest of
 * the key is left out, since it may be any text. Check the arena. */
const char *esc_file_name(struct esc_arena *arena, size_t number, struct esc_str key);
/* Writes each file, and makes its path the variable's text. The directory is made only if there
 * is a file. */
int esc_files_write(struct esc_private_dir *dir, struct esc_variables variables,
		    struct esc_arena *arena, struct esc_err *err);
