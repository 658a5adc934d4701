#include "core/service/audit/audit.h"
