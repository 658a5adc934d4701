/* A host's memory that a store has reached format 2: empty files outside the store. Without it,
 * whoever kept a copy of a format 1 `meta` could put that back, and then forge any item. */
#pragma once

#include "core/repo/items/layout.h"

/* Refuses the store if it is in format 1 and has a pin in the folder. Otherwise it gets one, now or
 * when this process sees it reach format 2. It is known by `address`, and also by its audit key
 * together with `alias`, which may be NULL: the part of the address that every spelling shares. */
int esc_pin_start(struct esc_source *source, const char *folder, const char *address,
		  const char *alias, struct esc_err *err);
/* Makes the pins that are missing. A host that cannot write them must still be able to read the
 * store, so only `escfs upgrade` and `escfs check` report a failure. */
int esc_pin_write(const struct esc_repo *repo, struct esc_err *err);
