#include "core/service/provider/program.h"
