#include "client/providers/table.h"

const struct esc_provider esc_passphrase_rotator = { "pending-passphrase" };
