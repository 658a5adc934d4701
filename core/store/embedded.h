/* The store that is a directory on this machine, kept by SQLite. */
#pragma once

#include "core/store/store.h"

/* Makes the directory and an empty database if they are missing. */
int esc_embedded_open(const char *directory, struct esc_store **ret, struct esc_err *err);
/* Whether opening it would find a database, and not make one. */
bool esc_embedded_exists(const char *directory);
