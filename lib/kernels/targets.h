// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Which instruction sets Highway builds. Include it before any Highway header.
#if defined(__aarch64__)
// Every 64-bit ARM has NEON, but Highway's run-time check also asks for the crypto extension,
// which a Raspberry Pi 4 lacks. The kernels use none of it, and SVE forbids arrays of vectors.
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#else
// It would lengthen the build for processors that are too slow for an array anyway.
#define HWY_DISABLED_TARGETS HWY_SSSE3
#endif
// The fallback needs at least two lanes, one for each rail of a sample.
#define HWY_BROKEN_EMU128 0
