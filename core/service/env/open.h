/* The operations that read an environment on the caller's own behalf. Those that give values or a
 * definition are audited as opens. */
#pragma once

#include "core/lang/value/path.h"
#include "core/service/env/definition.h"
#include "core/service/eval/evaluation.h"

struct esc_open_args {
	struct esc_ref ref;
	struct esc_path path; /* only the providers that this needs are called */
	int64_t lifetime;     /* 0 for the default */
};

struct esc_open_result {
	const struct esc_value *value;
	int64_t expires; /* the time, since 1970, at which the first credential expires, or 0 */
};

ESC_DECLARE_OP(esc_open_op, struct esc_open_args, struct esc_open_result);
/* An open that runs no provider, so their results are unknown. Secrets are in clear. */
ESC_DECLARE_OP(esc_check_op, struct esc_ref, const struct esc_value *);

struct esc_evaluate_args {
	struct esc_open_args open;
	/* If set, this is evaluated in place of a revision, and the reference is an org. It has no
	 * key and gets no OIDC token, and the caller needs open on each of its imports. To call a
	 * provider itself, it takes `wx` on the org. */
	const struct esc_str *unsaved;
	bool check;         /* no provider runs, and their results are unknown */
	bool hides_secrets; /* in a check, so is what is encrypted */
};

/* An evaluation's result, and what it was made from. It lasts as long as its arena. */
struct esc_opened {
	const struct esc_value *value;
	struct esc_revision_id env; /* if unsaved, its org and no revision */
	struct esc_ids subjects;
	struct esc_import_links links;
	const struct esc_document *document; /* the root's; NULL if it is shared */
	int64_t expires;                     /* as in struct esc_open_result */
	const struct esc_cached *shared;     /* the snapshot that it is in, or NULL */
	bool was_past;                       /* the revision was neither the latest nor tagged */
};

/* The general form of `open` and `check`, with what the REST API and its sessions need. */
ESC_DECLARE_OP(esc_evaluate_op, struct esc_evaluate_args, struct esc_opened);
/* The implementation of `evaluate`, for other operations. */
int esc_open(const struct esc_request *request, const struct esc_evaluate_args *args,
	     struct esc_opened *ret);
/* Checks that the caller could still open what was opened under that reference. */
int esc_opened_check(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_ref *ref, const struct esc_opened *opened,
		     struct esc_err *err);
/* Where the tree has the reference's values, with `file` appended: the audit log's name for them.
 */
struct esc_str esc_ref_path(const struct esc_ref *ref, const char *file, struct esc_arena *arena);

struct esc_definition_args {
	struct esc_ref ref;
	bool decrypt;
};

struct esc_stored {
	struct esc_str text;
	struct esc_revision_id env;
};

/* Gives a definition, which takes `r` or, with its secrets decrypted, `rwx`. */
ESC_DECLARE_OP(esc_definition_op, struct esc_definition_args, struct esc_stored);
