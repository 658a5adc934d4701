#include "client/config/store.h"
