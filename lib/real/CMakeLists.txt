# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_layer(real bca_estimation bca_dca)
