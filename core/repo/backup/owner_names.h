/* Makes a store that hosts share keep its owners by name. */
#pragma once

#include "core/model/source.h"

/* Call it once, on a source of core/local, before it is used; it does nothing if the store is not
 * shared. From then on, what is committed has its owners spelled out, and a change to what their
 * names mean on this host is news of everything. */
int esc_repo_share(struct esc_source *source, struct esc_err *err);
