/* The names of orgs, projects and environments, and references to their revisions. They are plain
 * values that own their text, and any thread may use them. */
#pragma once

#include "core/base/buf.h"
#include "core/base/err.h"

enum esc_level {
	ESC_ROOT,
	ESC_ORG,
	ESC_PROJECT,
	ESC_ENV
};

enum {
	ESC_ORG_BYTES_MIN = 3,
	ESC_ORG_BYTES_MAX = 40,
	ESC_PART_BYTES_MAX = 100, /* a project or an environment */
	ESC_TAG_BYTES_MAX = 128,
};

#define ESC_DEFAULT_PROJECT "default"
#define ESC_LATEST "latest"

/* "", "ORG", "ORG/PROJECT" or "ORG/PROJECT/ENV", always valid. A zeroed name is the root. */
struct esc_name {
	enum esc_level level;
	char text[ESC_ORG_BYTES_MAX + 2 * (1 + ESC_PART_BYTES_MAX) + 1];
};

/* A tag, a revision number, or neither, which means the latest revision. */
struct esc_version {
	uint32_t number;
	char tag[ESC_TAG_BYTES_MAX + 1];
};

struct esc_ref {
	struct esc_name name;
	struct esc_version version;
};

/* "org", "project" or "environment". */
const char *esc_level_noun(enum esc_level level);

/* Appends one part. Here and below, bad text gives -EINVAL, and `err` may be NULL. */
int esc_name_append(struct esc_name *name, struct esc_str part, struct esc_err *err);
/* Appends each of the parts between slashes. */
int esc_name_extend(struct esc_name *name, struct esc_str parts, struct esc_err *err);
static inline bool esc_name_eq(const struct esc_name *a, const struct esc_name *b) {
	return strcmp(a->text, b->text) == 0;
}

struct esc_name esc_name_ancestor(const struct esc_name *name, enum esc_level level);
/* The name from that level down: "PROJECT/ENV" for ESC_PROJECT. */
const char *esc_name_from(const struct esc_name *name, enum esc_level level);

/* Reads what follows an `@`. */
int esc_version_parse(struct esc_str text, struct esc_version *ret, struct esc_err *err);
/* "latest", a number or a tag. */
void esc_version_write(struct esc_buf *buf, const struct esc_version *version);
bool esc_version_is_latest(const struct esc_version *version);

/* Reads `[PROJECT/]ENV[@VERSION]`, by which an import names an environment of its own org. */
int esc_ref_parse_import(const struct esc_name *org, struct esc_str text, struct esc_ref *ret,
			 struct esc_err *err);
