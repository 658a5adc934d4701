#include "core/model/name.h"

#include <inttypes.h>

const char *esc_level_noun(enum esc_level level) {
	static const char *const nouns[] = { "store", "org", "project", "environment" };
	return nouns[level];
}

static bool is_word(struct esc_str text, size_t shortest, size_t longest, const char *punctuation) {
	return text.len >= shortest && text.len <= longest &&
	       (!text.len || esc_str_is_word(text, punctuation));
}

/* The rule that the part breaks, or NULL. */
static const char *broken_rule(enum esc_level level, struct esc_str part) {
	if (level == ESC_ORG) {
		if (is_word(part, ESC_ORG_BYTES_MIN, ESC_ORG_BYTES_MAX, "_-") &&
		    esc_is_alnum(part.ptr[0]) && esc_is_alnum(part.ptr[part.len - 1]))
			return NULL;
		return "use 3 to 40 letters, digits, _ and -, with a letter or digit at each end";
	}
	if (!is_word(part, 1, ESC_PART_BYTES_MAX, "_.-") || part.ptr[0] == '.')
		return "use 1 to 100 letters, digits, _, . and -, and no . at the start";
	if (level == ESC_ENV && (esc_str_is(part, "open") || esc_str_is(part, "yaml")))
		return "the ESC API reserves it";
	return NULL;
}

static int fail_invalid(const char *noun, struct esc_str text, const char *rule,
			struct esc_err *err) {
	return err ? esc_fail(err, -EINVAL, "invalid %s name %s: %s", noun, ESC_QUOTE(text), rule)
		   : -EINVAL;
}

int esc_name_append(struct esc_name *name, struct esc_str part, struct esc_err *err) {
	if (name->level == ESC_ENV)
		return fail_invalid("environment", part,
				    "a full name has three parts, ORG/PROJECT/ENV", err);
	enum esc_level level = name->level + 1;
	const char *rule = broken_rule(level, part);
	if (rule)
		return fail_invalid(esc_level_noun(level), part, rule, err);
	char *end = name->text + strlen(name->text);
	if (level > ESC_ORG)
		*end++ = '/';
	*(char *)mempcpy(end, part.ptr, part.len) = '\0';
	name->level = level;
	return 0;
}

int esc_name_extend(struct esc_name *name, struct esc_str parts, struct esc_err *err) {
	int rc = 0;
	for (bool more = true; more && rc == 0;) {
		if (name->level == ESC_ENV)
			return esc_name_append(name, parts, err);
		struct esc_str part;
		more = esc_str_cut(parts, '/', &part, &parts);
		rc = esc_name_append(name, part, err);
	}
	return rc;
}

const char *esc_name_from(const struct esc_name *name, enum esc_level level) {
	const char *text = name->text;
	for (enum esc_level at = ESC_ORG; at < level; at++) {
		text = strchrnul(text, '/');
		text += *text == '/';
	}
	return text;
}

struct esc_name esc_name_ancestor(const struct esc_name *name, enum esc_level level) {
	struct esc_name ancestor = { .level = level };
	if (level > ESC_ROOT)
		memcpy(ancestor.text, name->text,
		       (size_t)(strchrnul(esc_name_from(name, level), '/') - name->text));
	return ancestor;
}

int esc_version_parse(struct esc_str text, struct esc_version *ret, struct esc_err *err) {
	*ret = (struct esc_version){ 0 };
	if (text.len && esc_is_digit(text.ptr[0])) {
		if (esc_str_to_u32(text, &ret->number) && ret->number > 0)
			return 0;
		return fail_invalid("version", text,
				    "revisions count from 1, and no tag starts with a digit", err);
	}
	if (!is_word(text, 0, ESC_TAG_BYTES_MAX, "_.-"))
		return fail_invalid("tag", text, "use up to 128 letters, digits, _, . and -", err);
	if (esc_str_is(text, ".") || esc_str_is(text, ".."))
		return fail_invalid("tag", text, "it cannot be the name of a file", err);
	if (text.len)
		memcpy(ret->tag, text.ptr, text.len);
	return 0;
}

bool esc_version_is_latest(const struct esc_version *version) {
	return !version->number && (!version->tag[0] || strcmp(version->tag, ESC_LATEST) == 0);
}

void esc_version_write(struct esc_buf *buf, const struct esc_version *version) {
	if (version->number)
		esc_buf_printf(buf, "%" PRIu32, version->number);
	else
		esc_buf_puts(buf, version->tag[0] ? version->tag : ESC_LATEST);
}

int esc_ref_parse_import(const struct esc_name *org, struct esc_str text, struct esc_ref *ret,
			 struct esc_err *err) {
	struct esc_str name, version, project, env;
	esc_str_cut(text, '@', &name, &version);
	if (!esc_str_cut(name, '/', &project, &env)) {
		project = ESC_STR(ESC_DEFAULT_PROJECT);
		env = name;
	}
	if (esc_str_has(env, "/"))
		return fail_invalid("import", text, "write PROJECT/ENV, without the org", err);
	ret->name = *org;
	int rc = esc_name_append(&ret->name, project, err);
	if (rc == 0)
		rc = esc_name_append(&ret->name, env, err);
	return rc < 0 ? rc : esc_version_parse(version, &ret->version, err);
}
