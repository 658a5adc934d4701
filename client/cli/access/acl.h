/* ACLs and modes as text: the syntax of setfacl and chmod, and the output of getfacl. Arguments are
 * borrowed, and only the main thread calls. */
#pragma once

#include "core/base/arena.h"
#include "core/model/record.h"
#include "core/service/access/acl.h"

/* Adds steps to an edit, in the order that they are to be taken. Check the arena at the end. */
struct esc_acl_parser {
	struct esc_arena *arena;
	bool all_default; /* as if each entry that is added started with `d:` */
	struct esc_acl_edit *edit;
};

/* `-m SPEC`, or `-x SPEC` if `removing`. */
int esc_acl_parse_entries(const struct esc_acl_parser *parser, const char *spec, bool removing,
			  struct esc_err *err);
/* `-b`, which includes `-k`. */
void esc_acl_add_strip(const struct esc_acl_parser *parser);
/* `-k`. */
void esc_acl_add_drop_defaults(const struct esc_acl_parser *parser);

/* Applies a mode such as `750` or `g+rx,o=`. Whether the text is valid does not depend on `mode`.
 */
int esc_mode_apply(const char *text, mode_t *mode, struct esc_err *err);

/* Writes the owner, group and ACLs as getfacl does. */
void esc_acl_write(struct esc_buf *buf, const struct esc_record *record, bool numeric);
void esc_acl_write_json(struct esc_buf *buf, const struct esc_record *record, bool numeric);
