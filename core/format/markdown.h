#include "core/format/format.h"
