#include "client/providers/table.h"

const struct esc_provider esc_vault_secrets = { "pending-vault-secrets" };
