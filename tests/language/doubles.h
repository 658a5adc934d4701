/* The providers, rotators and cipher that the conformance cases assume. */
#pragma once

#include "core/service/provider.h"

struct esc_providers double_providers(void);

/* Flips the top bit of each byte. */
extern const struct esc_cipher double_cipher;
