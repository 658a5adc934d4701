/* The syntax of setfacl and of chmod. */
#include "client/cli/access/acl.h"

#include <stdlib.h>

#include "core/model/user.h"

/* Everything here is a directory, so X is x. */
static unsigned right_of(char letter) {
	if (letter == 'r')
		return ESC_READ;
	if (letter == 'w')
		return ESC_WRITE;
	return letter == 'x' || letter == 'X' ? ESC_SEARCH : 0;
}

static bool read_rights(struct esc_str text, uint8_t *ret) {
	while (text.len > 1 && text.ptr[0] == '0' && esc_is_digit(text.ptr[1]))
		text = esc_str_from(text, 1);
	if (text.len == 1 && esc_is_one_of(text.ptr[0], "01234567")) {
		*ret = text.ptr[0] - '0';
		return true;
	}
	for (size_t i = 0; i < text.len; i++) {
		unsigned right = right_of(text.ptr[i]);
		if (text.ptr[i] != '-' && (!right || memchr(text.ptr, text.ptr[i], i)))
			return false;
		*ret |= right;
	}
	return text.len > 0;
}

static struct esc_str take_field(struct esc_str *text) {
	struct esc_str field;
	esc_str_cut(*text, ':', &field, text);
	return esc_str_trim(field);
}

/* Moves past the word, or its first letter, if that is the next field. */
static bool take_word(struct esc_str *text, const char *word) {
	struct esc_str rest = *text, field = take_field(&rest);
	bool found = esc_str_is(field, word) || esc_str_eq(field, (struct esc_str){ word, 1 });
	if (found)
		*text = rest;
	return found;
}

/* Reads an entry up to its rights. An entry with no kind is a user's. */
static int read_subject(struct esc_str *text, struct esc_acl_step *step, struct esc_err *err) {
	bool is_mask = take_word(text, "mask");
	if (is_mask || take_word(text, "other")) {
		step->tag = is_mask ? ESC_ACL_MASK : ESC_ACL_OTHER;
		struct esc_str rest = *text;
		if (!take_field(&rest).len)
			*text = rest;
		return 0;
	}
	bool is_group = !take_word(text, "user") && take_word(text, "group");
	struct esc_str name = take_field(text);
	if (!name.len) {
		step->tag = is_group ? ESC_ACL_OWNING_GROUP : ESC_ACL_OWNER;
		return 0;
	}
	step->tag = ESC_ACL_NAMED;
	step->entry.is_group = is_group;
	return esc_account_find(is_group ? ESC_GROUP : ESC_USER, name, &step->entry.id, err);
}

static int read_entry(struct esc_str text, struct esc_acl_step *step, struct esc_err *err) {
	if (!esc_str_trim(text).len)
		return esc_fail(err, -EINVAL, "write it as in u:alice:rx or g:team:rx");
	step->is_default |= take_word(&text, "default");
	int rc = read_subject(&text, step, err);
	text = esc_str_trim(text);
	if (rc == 0 && step->action == ESC_ACL_REMOVE && text.len)
		return esc_fail(err, -EINVAL, "leave out the rights of an entry to remove");
	if (rc == 0 && step->action == ESC_ACL_SET && !read_rights(text, &step->entry.rights))
		return esc_fail(err, -EINVAL, "it must end in rights such as :rx, :--- or :5");
	return rc;
}

int esc_acl_parse_entries(const struct esc_acl_parser *parser, const char *spec, bool removing,
			  struct esc_err *err) {
	struct esc_str rest = esc_str_of(spec), text;
	do {
		esc_str_cut(rest, ',', &text, &rest);
		struct esc_acl_step step = { .action = removing ? ESC_ACL_REMOVE : ESC_ACL_SET,
					     .is_default = parser->all_default };
		int rc = read_entry(text, &step, err);
		if (rc < 0)
			return esc_fail(err, rc, "invalid ACL entry %s", ESC_QUOTE(text));
		ESC_APPEND(parser->arena, parser->edit->steps, parser->edit->count, step);
	} while (rest.len);
	return 0;
}

void esc_acl_add_strip(const struct esc_acl_parser *parser) {
	ESC_APPEND(parser->arena, parser->edit->steps, parser->edit->count,
		   (struct esc_acl_step){ .action = ESC_ACL_STRIP });
	esc_acl_add_drop_defaults(parser);
}

void esc_acl_add_drop_defaults(const struct esc_acl_parser *parser) {
	ESC_APPEND(parser->arena, parser->edit->steps, parser->edit->count,
		   (struct esc_acl_step){ .action = ESC_ACL_STRIP, .is_default = true });
}

/* A clause must say whom it is for, since there is no umask to fall back on. */
static bool apply_clause(const char **text, mode_t *mode) {
	static const char classes[] = "ugoa";
	static const mode_t bits[] = { 0700, 0070, 0007, 0777 };
	mode_t who = 0;
	for (; esc_is_one_of(**text, classes); ++*text)
		who |= bits[strchr(classes, **text) - classes];
	if (!who || !esc_is_one_of(**text, "+-="))
		return false;
	while (esc_is_one_of(**text, "+-=")) {
		char sign = *(*text)++;
		mode_t rights = 0;
		for (; right_of(**text); ++*text)
			rights |= right_of(**text) * 0111 & who;
		if (sign == '=')
			*mode &= ~who;
		*mode = sign == '-' ? *mode & ~rights : *mode | rights;
	}
	return true;
}

int esc_mode_apply(const char *text, mode_t *mode, struct esc_err *err) {
	if (text[0] && !text[strspn(text, "01234567")] && strtoul(text, NULL, 8) <= 0777) {
		*mode = (mode_t)strtoul(text, NULL, 8);
		return 0;
	}
	for (const char *at = text; apply_clause(&at, mode) && (!*at || *at == ','); at++)
		if (!*at)
			return 0;
	return esc_fail(err, -EINVAL, "invalid mode %s; give one up to 777, or such as g+rx,o=",
			ESC_QUOTE_TEXT(text));
}
