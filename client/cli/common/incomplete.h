#include "client/cli/common/io.h"
