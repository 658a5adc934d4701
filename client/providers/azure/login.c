#include "client/providers/table.h"

const struct esc_provider esc_azure_login = { "pending-azure-login" };
