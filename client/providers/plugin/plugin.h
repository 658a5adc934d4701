/* Programs in the configuration's providers/ folder, as providers and rotators. */
#pragma once

#include "core/service/provider/provider.h"

/* The `find_other` of a table. */
const struct esc_provider *esc_plugin_find(const void *setup, struct esc_str name, bool rotator);
