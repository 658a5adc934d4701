/* Making, labelling and deleting environments, and the orgs and projects that hold them. */
#pragma once

#include "core/service/env/save.h"

enum {
	ESC_LABELS_MAX = 100,
	ESC_LABEL_NAME_MAX = 40,
	ESC_LABEL_VALUE_MAX = 256,
};

/* Makes an org, a project or an environment, and what is missing above it. Revision 1 of an
 * environment is empty; a definition, if there is one, is revision 2. With a bad definition,
 * nothing is made. */
int esc_env_create(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, const struct esc_definition *definition,
		   struct esc_err *err);
/* With its revisions, tags and grants. Its audit log stays. */
int esc_env_delete(struct esc_service *service, const struct esc_caller *caller,
		   const struct esc_name *name, struct esc_err *err);
/* Deletes an org or a project that holds nothing, or an environment that never had content.
 * Otherwise -ENOTEMPTY. */
int esc_env_delete_empty(struct esc_service *service, const struct esc_caller *caller,
			 const struct esc_name *name, struct esc_err *err);
/* Turns the protection against deletion on or off. For the admin. */
int esc_env_protect(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, bool protect, struct esc_err *err);
/* Lets `rx` open every revision, or only the latest and the tagged. For the admin. */
int esc_env_share_history(struct esc_service *service, const struct esc_caller *caller,
			  const struct esc_name *name, bool is_readable, struct esc_err *err);
/* Ends the leases that the environment declares or uses, wherever they are held. It takes `rwx`. */
int esc_env_flush(struct esc_service *service, const struct esc_caller *caller,
		  const struct esc_name *name, struct esc_err *err);

/* Set a label with `to` and `value`, rename one with `from` and `to`, or remove one with `from`. */
struct esc_label_edit {
	const char *from, *to, *value; /* with all three, it is renamed and set at once */
	bool is_new;                   /* -EEXIST, rather than set one that is there */
	const char *expected;          /* if set, -ESTALE unless that is the value of `from` */
};

int esc_env_label(struct esc_service *service, const struct esc_caller *caller,
		  const struct esc_name *name, const struct esc_label_edit *edit,
		  struct esc_err *err);
/* -ENOENT if the record has none of that name. */
int esc_label_find(const struct esc_record *record, const char *name, struct esc_label **ret,
		   struct esc_err *err);

struct esc_cloning {
	struct esc_name from, to; /* in one org */
	/* What is copied besides the latest definition. Tags need the history. */
	bool history, tags, labels, access;
	struct esc_buf *diagnostics;
	struct esc_version version; /* of the original; the history goes only with the latest */
};

/* It takes `rwx` on the original, and is a save like any other. The copy has a key of its own. */
int esc_env_clone(struct esc_service *service, const struct esc_caller *caller,
		  const struct esc_cloning *cloning, struct esc_err *err);
