#include "client/providers/table.h"

const struct esc_provider esc_vault_login = { "pending-vault-login" };
