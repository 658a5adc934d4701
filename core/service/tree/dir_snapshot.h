#include "core/service/tree/tree.h"
