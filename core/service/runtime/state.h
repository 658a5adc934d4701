#include "core/service/runtime/service.h"
