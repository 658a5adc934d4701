/* What `escfs status` is told, as JSON. */
#pragma once

#include "fs/shm/shared.h"

struct esc_fs;

/* A worker gives its mount too, and so tells more. */
void esc_status_send(int socket, const struct esc_shared *shared, struct esc_fs *fs);
