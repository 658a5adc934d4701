#include "client/config/credentials.h"
