// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Include before Highway. Tiles are arrays of vectors, which the scalable instruction
// sets do not allow; processors with SVE run NEON.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

//! Defines the function that calls the best build of kernel \p name for this processor.
#define CHOWLIU_DISPATCH(result, name, parameters, arguments)                            \
    HWY_EXPORT(name##_on_target);                                                        \
    result name parameters { return HWY_DYNAMIC_DISPATCH(name##_on_target) arguments; }
