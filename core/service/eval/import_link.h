/* The imports that an evaluation followed, kept to be checked again. evaluation.c has the rest. */
#pragma once

#include "core/service/runtime/service.h"

/* They live in the evaluation's arena. */
struct esc_import_links {
	struct esc_import_link *items;
	size_t count;
};

/* Sees that an evaluation of that name could still follow each link, to the revision that it did.
 * The caller stands for its author. */
int esc_import_links_check(struct esc_service *service, const struct esc_caller *caller,
			   const struct esc_name *name, struct esc_import_links links,
			   struct esc_err *err);
