#pragma once

#include "core/base/err.h"

/* Call it before anything of libcurl's, from any thread. The first call sets libcurl up, to wipe
 * all that it frees. */
int esc_curl_start(struct esc_err *err);
