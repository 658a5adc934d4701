#include "client/providers/table.h"

const struct esc_provider esc_azure_secrets = { "pending-azure-secrets" };
