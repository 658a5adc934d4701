#include "client/providers/table.h"

const struct esc_provider esc_oidc_token = { "pending-oidc" };
