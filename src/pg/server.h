// The server's basic header.  It turns snprintf, qsort and others into macros, so the standard
// headers that use those names must come before it.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <locale>
#include <memory>
#include <string>

extern "C" {
#include "postgres.h"
// The rest depend on postgres.h.
#include "fmgr.h"
#include "miscadmin.h"
}
