#include "core/format/diff.h"
