/* libcurl's multi handles that are not in use, each with the connections that it keeps open. A
 * handle has one user at a time, and a child process never touches those of its parent. */
#pragma once

#include "client/http/library.h"

/* One that has been used before, or a new one. NULL if out of memory. */
CURLM *esc_shm_take(void);
void esc_shm_return(CURLM *multi);
