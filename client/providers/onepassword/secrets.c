#include "client/providers/table.h"

const struct esc_provider esc_1password_secrets = { "pending-1password-secrets" };
