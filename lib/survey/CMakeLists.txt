# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_layer(survey Eigen3::Eigen bca_bearing bca_frontend bca_tracking)
