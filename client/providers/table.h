/* The table of every provider and rotator that escfs has. Threads may share it. */
#pragma once

#include "client/providers/common/setup.h"

/* The setup must outlive the table. */
struct esc_providers esc_provider_table(const struct esc_provider_setup *setup);
