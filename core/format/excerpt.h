#include "core/format/lookup.h"
