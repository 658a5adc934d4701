#include "client/export/links.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/os/files.h"
#include "core/base/err.h"
#include "core/base/file.h"

#define NEXT_LINK ESC_COPY_PREFIX "next"
#define CONVERSION_MARKER ESC_COPY_PREFIX "converting"

struct target {
	char text[sizeof(ESC_DATA_LINK "/") + NAME_MAX + 1];
};

static struct target target_for(const char *name) {
	struct target target;
	(void)snprintf(target.text, sizeof(target.text), ESC_DATA_LINK "/%s", name);
	return target;
}

static struct target target_of(int directory, const char *name) {
	struct target target = { "" };
	if (readlinkat(directory, name, target.text, sizeof(target.text) - 1) < 0)
		target.text[0] = '\0';
	return target;
}

static bool is_value_link(int directory, const char *name) {
	return strcmp(target_of(directory, name).text, target_for(name).text) == 0;
}

static bool is_ours(int directory, const char *name) {
	if (strcmp(name, ESC_DATA_LINK) != 0)
		return esc_str_starts(esc_str_of(name), ESC_COPY_PREFIX) ||
		       is_value_link(directory, name);
	struct target target = target_of(directory, name);
	return esc_str_starts(esc_str_of(target.text), ESC_COPY_PREFIX) &&
	       !strchr(target.text, '/');
}

bool esc_links_are_in(int directory) {
	return is_ours(directory, ESC_DATA_LINK);
}

bool esc_links_are_converting(int directory) {
	return strcmp(target_of(directory, CONVERSION_MARKER).text, ESC_DATA_LINK) == 0;
}

int esc_links_begin_conversion(int directory) {
	return symlinkat(ESC_DATA_LINK, directory, CONVERSION_MARKER) < 0 ? -errno : 0;
}

int esc_links_check(int directory) {
	if (esc_links_are_converting(directory))
		return 0;
	ESC_ARENA(arena);
	struct esc_directory entries;
	int rc = esc_directory_read(directory, &arena, &entries);
	for (size_t i = 0; rc == 0 && i < entries.count; i++)
		rc = is_ours(directory, entries.names[i]) ? 0 : -ENOTEMPTY;
	return rc;
}

bool esc_links_clash(const struct esc_value *root) {
	for (size_t i = 0; root->kind == ESC_OBJECT && i < root->count; i++)
		if (esc_str_is(root->members[i].key, ESC_DATA_LINK) ||
		    esc_str_starts(root->members[i].key, ESC_COPY_PREFIX))
			return true;
	return false;
}

/* Removes a link, a file or a whole directory. */
static int remove_entry(int directory, const char *name) {
	if (unlinkat(directory, name, 0) == 0 || errno == ENOENT)
		return 0;
	ESC_FD(inner) = esc_directory_reclaim(directory, name);
	return inner < 0 ? inner : esc_directory_remove(directory, name, inner);
}

int esc_links_point(int directory, const char *copy) {
	(void)remove_entry(directory, NEXT_LINK);
	if (symlinkat(copy, directory, NEXT_LINK) == 0 &&
	    renameat(directory, NEXT_LINK, directory, ESC_DATA_LINK) == 0)
		return 0;
	int rc = esc_negative(-errno);
	(void)unlinkat(directory, NEXT_LINK, 0);
	return rc;
}

/* Uses an exchange, so that a reader never finds the name missing. */
static int replace_by_link(int directory, const char *name) {
	if (symlinkat(target_for(name).text, directory, NEXT_LINK) < 0 ||
	    renameat2(directory, NEXT_LINK, directory, name, RENAME_EXCHANGE) < 0)
		return -errno;
	return remove_entry(directory, NEXT_LINK);
}

int esc_links_update(int directory, int copy) {
	ESC_ARENA(arena);
	struct esc_directory links, values = { 0 };
	(void)remove_entry(directory, NEXT_LINK);
	bool converts = esc_links_are_converting(directory);
	int rc = esc_directory_read(directory, &arena, &links);
	if (rc == 0)
		rc = esc_directory_read(copy, &arena, &values);
	for (size_t i = 0; rc == 0 && i < links.count; i++) {
		const char *name = links.names[i];
		if (converts && !is_ours(directory, name))
			rc = replace_by_link(directory, name);
		if (rc == 0 && fstatat(copy, name, &(struct stat){ 0 }, AT_SYMLINK_NOFOLLOW) < 0 &&
		    is_value_link(directory, name) && unlinkat(directory, name, 0) < 0)
			rc = -errno;
	}
	for (size_t i = 0; rc == 0 && i < values.count; i++) {
		const char *name = values.names[i];
		if (!is_value_link(directory, name) &&
		    symlinkat(target_for(name).text, directory, name) < 0)
			rc = -errno;
	}
	return rc == 0 && converts ? remove_entry(directory, CONVERSION_MARKER) : rc;
}
