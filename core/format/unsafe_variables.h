/* Variables that make a dynamic loader, a shell or an interpreter run code of their choosing. */
#pragma once

#include "core/base/str.h"

bool esc_variable_steers(struct esc_str name);
