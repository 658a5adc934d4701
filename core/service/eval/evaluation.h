/* Evaluates a definition: finds its imports in the repository, and checks that each is allowed.
 * Results live in the evaluation's arena. One thread uses an evaluation. */
#pragma once

#include "core/service/provider/resolve.h"
#include "core/service/runtime/catalog.h"

/* The imports that an evaluation followed, kept in its arena to be checked again. */
struct esc_import_links {
	struct esc_import_link *items;
	size_t count;
};

struct esc_evaluation {
	struct esc_service *service;
	struct esc_arena *arena;
	const struct esc_record *record; /* of its org, for a definition that is not to be saved */
	uid_t user;                      /* who `context.pulumi.user` is */
	bool check;                      /* no provider runs */
	bool hides_secrets;              /* in a check, what is encrypted is unknown */
	/* Set for a definition that is not stored. It has no grants yet, so this caller must be
	 * able to open what it imports. */
	const struct esc_caller *author;
	const struct esc_change *pending; /* what is being saved with it, or NULL */

	/* Set it to call providers, and with its `rotate` to rotate. Without it, unless this is a
	 * check, calls are left pending and `program` is kept to answer them later. */
	struct esc_resolve_options *resolve_options;
	struct esc_names rotate_paths; /* none for all */
	int64_t lifetime;              /* for `context.pulumi.openDuration`; 0 for the default */

	/* These are results. The last four are good after a failure too. */
	struct esc_module root;
	struct esc_origin *origin; /* the root's */
	struct esc_result result;
	struct esc_program *program; /* NULL unless calls are left pending; esc_program_done() it */
	struct esc_import_links links;
	struct esc_ids subjects; /* the environment and all that it imports */
	bool is_volatile;        /* it depends on the user database, or a missing plug-in */
	int64_t modified;        /* when any of them last changed */
};

/* Errors in definitions are diagnostics in the result, and still return 0. */
int esc_evaluate_text(struct esc_evaluation *evaluation, struct esc_str label, struct esc_str text,
		      struct esc_err *err);
int esc_evaluate_revision(struct esc_evaluation *evaluation, uint32_t revision,
			  struct esc_err *err);

/* The record of an environment that the author's definition imports, if the author may open it.
 * It lasts while `ret_held` is. */
int esc_evaluation_import(const struct esc_evaluation *evaluation, struct esc_str reference,
			  struct esc_cached **ret_held, const struct esc_record **ret,
			  struct esc_err *err);

/* Checks that an evaluation of that name could still follow each link, to the same revision. The
 * caller takes the place of its author. */
int esc_import_links_check(struct esc_service *service, const struct esc_caller *caller,
			   const struct esc_name *name, struct esc_import_links links,
			   struct esc_err *err);
