/* Mends the table that another worker has left, perhaps halfway through any change. */
#pragma once

#include "fs/shm/table.h"

/* Only the blocks' own fields are trusted. Every list and count is made afresh from those, and what
 * nothing leads to is freed. It can itself be cut short and begun again. */
void esc_table_recover(struct esc_table *table);
