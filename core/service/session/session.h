/* Opened environments, kept for their openers to read. Threads may share them. */
#pragma once

#include "core/service/service.h"

struct esc_sessions;

/* NULL if memory is short. */
struct esc_sessions *esc_sessions_new(void);
/* Accepts NULL. */
void esc_sessions_free(struct esc_sessions *sessions);
size_t esc_sessions_count(struct esc_sessions *sessions);
/* Drops those that have expired. The server calls it now and then while there are any. */
void esc_sessions_sweep(struct esc_sessions *sessions);
