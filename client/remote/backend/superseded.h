/* A mount asks a service for revisions by number. One that was the latest, or tagged, when the
 * mount last heard may have become a past revision since, which a token with `rx` is refused. */
#pragma once

#include "core/service/eval/snapshot.h"

/* Call it when the service refuses a revision. If that is the cause, it drops what is known of the
 * environment and returns -ESTALE: start again from its record. Otherwise 0. */
int esc_check_superseded(const struct esc_revision *revision, struct esc_err *err);
/* The same for a caller that holds no record, and is run again anyway. */
void esc_invalidate_if_superseded(struct esc_service *service, const struct esc_ref *ref);
