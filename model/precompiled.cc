#include "model/precompiled.h"

#ifdef LITECHECK_FORMAT_ENGINE
LITECHECK_FORMAT_ENGINE;
#endif
