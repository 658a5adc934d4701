/* The providers, rotators and cipher that the conformance cases assume. */
#pragma once

#include "core/service/provider/provider.h"

extern const struct esc_provider double_providers[];
extern const size_t double_provider_count;

/* Flips the top bit of each byte. */
extern const struct esc_cipher double_cipher;
