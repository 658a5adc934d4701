/* Detects the format of a data file. */
#pragma once

#include "core/lang/import/data.h"

/* Detects the format from the file's name, or else from its text. */
enum esc_data_format esc_data_format_detect(const struct esc_text *source);
/* The name of a format that is not read, such as "TOML", if the file's name says so. Or NULL. */
const char *esc_foreign_format_named(const struct esc_text *source);
/* The same for a file that could not be read, and so by weaker signs too. */
const char *esc_foreign_format_guess(const struct esc_text *source);
