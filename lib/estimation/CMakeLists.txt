# SPDX-License-Identifier: GPL-3.0-or-later
find_package(Boost REQUIRED)
bca_add_layer(estimation bca_bca Boost::boost)
