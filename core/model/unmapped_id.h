/* Numbers for the users and groups that other hosts and services name, and this host lacks. */
#pragma once

#include "core/base/str.h"

/* It is the same in every process, unless two names collide. */
uint32_t esc_unmapped_id(struct esc_str name);
/* NULL if the number is not a stranger's. The name lasts for ever. */
const char *esc_unmapped_id_name(uint32_t id);
/* Whether it stands for the names that there was no room to remember. */
bool esc_unmapped_id_is_lost(uint32_t id);
/* Whether it is new, and so many are known that the room left is for names from a store. */
bool esc_strangers_would_crowd(struct esc_str name);
