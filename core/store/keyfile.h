/* A master key in a file: 32 bytes as one line of base64. */
#pragma once

#include "core/store/master.h"

/* Makes a key and its directory. A key that is there already is kept. */
int esc_keyfile_make(const char *path, struct esc_err *err);
int esc_keyfile_open(const char *path, struct esc_master **ret, struct esc_err *err);
