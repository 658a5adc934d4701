/* Keeps secrets from a user who has made an environment's name first. See `enum esc_foreign`. */
#pragma once

#include "core/lang/parse/document.h"
#include "core/service/runtime/service.h"

struct esc_transaction;

/* What a save may write into an environment of a foreign owner: one who is not the caller, root, or
 * the owner of the store or of a trusted project. That user could have made the name first, to be
 * handed the secrets that are meant for it. */
enum esc_foreign {
	/* For the mount and REST, whose clients have no flag: as ESC_FOREIGN_NO_SECRETS, but only
	 * if the owner made the environment, and was not given it. */
	ESC_FOREIGN_NO_FLAG,
	ESC_FOREIGN_NO_SECRETS, /* anything but a new secret */
	ESC_FOREIGN_REFUSED,
	ESC_FOREIGN_ALLOWED,
};

/* A save into an environment that exists. */
struct esc_foreign_save {
	struct esc_service *service;
	const struct esc_caller *caller;
	const struct esc_record *record;
	enum esc_foreign allowance;
};

/* Whoever may make a project could make its name first too. So its owner is foreign to the caller
 * unless that is the caller, root, the store's or the org's owner, or was given the project.
 * Returns 1, 0 or -errno. */
int esc_foreign_project(struct esc_service *service, const struct esc_caller *caller,
			const struct esc_record *project, struct esc_err *err);
/* Records that root has given the transaction's project to its owner. */
int esc_foreign_record_gift(struct esc_transaction *transaction, struct esc_err *err);

/* 1 if the environment's owner is foreign to the caller, 0 if not, or -errno. */
int esc_foreign_owner(const struct esc_foreign_save *save, struct esc_err *err);
/* These give -EPERM for a save that is not allowed: of any text; of this one, in place of the
 * stored one; or of one that adds this import. */
int esc_foreign_check(const struct esc_foreign_save *save, struct esc_err *err);
int esc_foreign_check_text(const struct esc_foreign_save *save, struct esc_str stored,
			   const struct esc_document *document, struct esc_err *err);
int esc_foreign_check_import(const struct esc_foreign_save *save, const struct esc_record *imported,
			     struct esc_err *err);

/* Records that the caller has made the transaction's environment. A remote mount needs this,
 * because the server's history knows only the token. */
int esc_foreign_record_creator(struct esc_transaction *transaction, struct esc_err *err);
