/* Reading on a caller's own behalf, as the command line does. */
#pragma once

#include "core/lang/value/path.h"
#include "core/service/env/save.h"
#include "core/service/eval/import_link.h"

struct esc_open_options {
	struct esc_path path;         /* only the providers that this needs are called */
	int64_t lifetime;             /* 0 for the default */
	struct esc_deadline deadline; /* for a service that is elsewhere; zeroed for its own */
	/* May be NULL. Takes the time, since 1970, at which the first credential expires, or 0. */
	int64_t *ret_expires;
};

/* An evaluation's result, and what it was made from. It lasts as long as its arena. */
struct esc_opened {
	const struct esc_value *value;
	struct esc_base base; /* for a definition that is not saved, its org and no revision */
	struct esc_ids subjects;
	struct esc_import_links links;
	const struct esc_document *document; /* the root's; NULL if it is shared */
	int64_t expires;                     /* as in the wish */
	const struct esc_cached *shared;     /* the snapshot that it is in, or NULL */
	bool was_past;                       /* the revision was neither the latest nor tagged */
};

/* Where the tree has the reference's values, with `file` appended: what the audit log calls them.
 */
struct esc_str esc_ref_path(const struct esc_ref *ref, const char *file, struct esc_arena *arena);

/* All that can be asked of an evaluation. */
struct esc_open_request {
	const struct esc_ref *ref;
	/* If set, this is evaluated in place of a revision, and the reference is an org. It has no
	 * key and gets no OIDC token, and the caller needs open on each of its imports. To call a
	 * provider itself, it takes `wx` on the org. */
	const struct esc_str *unsaved;
	struct esc_open_options wish;
	bool check;         /* no provider runs, and their results are unknown */
	bool hides_secrets; /* in a check, so is what is encrypted */
	struct esc_arena *arena;
	struct esc_buf *diagnostics;
};

/* Evaluates, and records that in the audit log. */
int esc_open(struct esc_service *service, const struct esc_caller *caller,
	     const struct esc_open_request *request, struct esc_opened *ret, struct esc_err *err);
/* Sees that the caller could still open what was opened under that reference. */
int esc_opened_check(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_ref *ref, const struct esc_opened *opened,
		     struct esc_err *err);

/* Opens a revision. The value lasts as long as the arena. The wish may be NULL. */
int esc_env_open(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_ref *ref, const struct esc_open_options *wish,
		 struct esc_arena *arena, const struct esc_value **ret, struct esc_buf *diagnostics,
		 struct esc_err *err);
/* The same without running a provider, whose results are unknown. Secrets are in clear. */
int esc_env_check(struct esc_service *service, const struct esc_caller *caller,
		  const struct esc_ref *ref, struct esc_arena *arena, const struct esc_value **ret,
		  struct esc_buf *diagnostics, struct esc_err *err);

struct esc_stored {
	struct esc_str text;
	struct esc_base base;
};

/* A definition, which takes `r` or, with its secrets decrypted, `rwx`. It is audited as an open. */
int esc_env_definition(struct esc_service *service, const struct esc_caller *caller,
		       const struct esc_ref *ref, bool decrypt, struct esc_arena *arena,
		       struct esc_stored *ret, struct esc_err *err);

/* A copy of a record, without its key. The tags, labels and retractions of an environment take `r`;
 * with `rights` of 0 they are left out, and it gives what `stat` and `getfacl` would. */
int esc_env_describe(struct esc_service *service, const struct esc_caller *caller,
		     const struct esc_name *name, enum esc_rights rights, struct esc_arena *arena,
		     struct esc_record *ret, struct esc_err *err);
/* The record, and every revision from 1 to its latest. It takes `r`. */
int esc_env_history(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_arena *arena,
		    struct esc_record *ret_record, struct esc_history *ret, struct esc_err *err);

/* The full names of the environments that the caller could find with `ls`, in order. */
int esc_env_list(struct esc_service *service, const struct esc_caller *caller,
		 struct esc_arena *arena, struct esc_name **ret, size_t *ret_count,
		 struct esc_err *err);
/* Returns 1 if the name exists and the caller can reach it, and 0 if not. */
int esc_name_exists(struct esc_service *service, const struct esc_caller *caller,
		    const struct esc_name *name, struct esc_err *err);
