/* Pins: empty files outside a store, by which a host remembers that the store has reached format 2.
 * Without them, whoever kept a copy of a format 1 `meta` could put it back, and then forge any
 * item. The paths belong to the repository, and are set before threads share it. */
#pragma once

#include "core/repo/items/layout.h"

/* Works out the paths of the store's pins in `folder`. One is named after `address`. If `alias` is
 * not NULL, another is named after it and the audit key; `alias` is the part of the address that
 * all ways of writing it share. */
int esc_pin_init(struct esc_repo *repo, const char *folder, const char *address, const char *alias,
		 struct esc_err *err);
/* Lists the pins that exist, for a message. Returns false if there is none. */
bool esc_pin_find(const struct esc_repo *repo, struct esc_buf *ret_list);
/* Makes the pins that are missing. A host that cannot write them must still be able to read the
 * store, so only `escfs upgrade` and `escfs check` report a failure. */
int esc_pin_write(const struct esc_repo *repo, struct esc_err *err);
