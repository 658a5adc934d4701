#include "core/repo/check.h"
