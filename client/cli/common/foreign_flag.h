#include "client/cli/common/client.h"
