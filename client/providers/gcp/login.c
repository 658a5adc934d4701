#include "client/providers/table.h"

const struct esc_provider esc_gcp_login = { "pending-gcp-login" };
