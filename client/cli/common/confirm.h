#include "client/cli/common/input.h"
