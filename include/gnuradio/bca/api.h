// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Spelled out, not taken from GNU Radio, so that the mathematics builds without it.
#define BCA_API __attribute__((visibility("default")))
