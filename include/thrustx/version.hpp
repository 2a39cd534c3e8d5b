// The version of pprim. The build reads it from here.
#pragma once

#define PPRIM_VERSION_MAJOR 0
#define PPRIM_VERSION_MINOR 1
#define PPRIM_VERSION_PATCH 0

/// One number for comparisons in `#if`: version 1.2.3 is 10203.
#define PPRIM_VERSION (PPRIM_VERSION_MAJOR * 10000 + PPRIM_VERSION_MINOR * 100 + PPRIM_VERSION_PATCH)
