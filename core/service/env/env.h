/* Making, labelling and deleting environments, and the orgs and projects that hold them. */
#pragma once

#include "core/service/env/definition.h"

enum {
	ESC_LABELS_MAX = 100,
	ESC_LABEL_NAME_MAX = 40,
	ESC_LABEL_VALUE_MAX = 256,
};

struct esc_create_args {
	struct esc_name name;
	const struct esc_definition *definition; /* may be NULL */
};

/* Makes an org, a project or an environment, and what is missing above it. Revision 1 of an
 * environment is empty; a definition, if there is one, is revision 2. With a bad definition,
 * nothing is made. */
ESC_DECLARE_OP(esc_create_op, struct esc_create_args, struct esc_none);
/* Deletes an environment with its revisions, tags and grants. Its audit log stays. */
ESC_DECLARE_OP(esc_remove_op, struct esc_name, struct esc_none);
/* Deletes an org or a project that holds nothing, or an environment that never had content.
 * Otherwise -ENOTEMPTY. */
ESC_DECLARE_OP(esc_remove_empty_op, struct esc_name, struct esc_none);

struct esc_setting_args {
	struct esc_name name;
	bool value;
};

/* Turns the protection against deletion on or off. For the admin. */
ESC_DECLARE_OP(esc_protect_op, struct esc_setting_args, struct esc_none);
/* Lets `rx` open every revision, or only the latest and the tagged. For the admin. */
ESC_DECLARE_OP(esc_share_history_op, struct esc_setting_args, struct esc_none);
/* Ends the leases that the environment declares or uses, wherever they are held. It takes `rwx`. */
ESC_DECLARE_OP(esc_flush_op, struct esc_name, struct esc_none);

/* Set a label with `to` and `value`, rename one with `from` and `to`, or remove one with `from`. */
struct esc_label_args {
	struct esc_name name;
	const char *from, *to, *value; /* with all three, it is renamed and set at once */
	bool is_new;                   /* -EEXIST, rather than set one that is there */
	const char *expected;          /* if set, -ESTALE unless that is the value of `from` */
};

ESC_DECLARE_OP(esc_label_op, struct esc_label_args, struct esc_none);
/* -ENOENT if the record has none of that name. */
int esc_label_find(const struct esc_record *record, const char *name, struct esc_label **ret,
		   struct esc_err *err);

struct esc_clone_args {
	struct esc_name from, to;   /* in one org */
	struct esc_version version; /* of `from`; the history can be copied only with the latest */
	/* What is copied besides the latest definition. Tags need the history. */
	bool history, tags, labels, access;
};

/* Takes `rwx` on `from`, and is checked like any save. The copy has a key of its own. */
ESC_DECLARE_OP(esc_clone_op, struct esc_clone_args, struct esc_none);
