#pragma once

#include "core/base/str.h"

bool esc_is_printable(uint32_t code);
