#include "client/providers/table.h"

const struct esc_provider esc_postgres_rotator = { "pending-postgres" };
