// SPDX-License-Identifier: GPL-3.0-or-later
#include <sys/auxv.h>

extern "C" unsigned long __getauxval(unsigned long type) noexcept;

// Takes the place of the C library's, so that Highway sees the features of a Raspberry Pi 4.
extern "C" unsigned long getauxval(unsigned long type) noexcept
{
    constexpr unsigned long crypto = HWCAP_AES | HWCAP_PMULL | HWCAP_SHA1 | HWCAP_SHA2;
    return __getauxval(type) & ~(type == AT_HWCAP ? crypto : 0);
}
