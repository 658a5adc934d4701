/* The layout of an export whose directory stays while its values are swapped: `..data` links to
 * the current copy, and each top-level NAME links to `..data/NAME`. Errors are -errno. The
 * caller holds the directory's lock. */
#pragma once

#include "core/lang/value/value.h"

#define ESC_DATA_LINK "..data"
/* The names of copies, and of all else that is ours, start with it. Spring skips such names. */
#define ESC_COPY_PREFIX "..escfs-"

/* -ENOTEMPTY if the directory holds anything else than those links and copies. */
int esc_links_check(int directory);
/* Whether it has a `..data` link of ours. */
bool esc_links_are_in(int directory);
/* Marks a directory that holds values directly, so that the next update replaces its entries by
 * links. The marker survives a crash, and that update removes it. */
int esc_links_begin_conversion(int directory);
bool esc_links_are_converting(int directory);
/* Whether a top-level name could be taken for one of ours. */
bool esc_links_clash(const struct esc_value *root);
int esc_links_point(int directory, const char *copy);
/* Makes the links for the names in the open copy, and removes the others. */
int esc_links_update(int directory, int copy);
