/* Lists the variables that make a dynamic loader, a shell or an interpreter run other code. */
#pragma once

#include "core/base/str.h"

bool esc_variable_steers(struct esc_str name);
