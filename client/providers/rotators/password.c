#include "client/providers/table.h"

const struct esc_provider esc_password_rotator = { "pending-password" };
