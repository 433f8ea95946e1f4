# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_layer(tracking bca_estimation bca_dca bca_real)
