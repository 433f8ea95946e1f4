# SPDX-License-Identifier: GPL-3.0-or-later
bca_add_layer(blocks
    gnuradio::gnuradio-runtime
    bca_bearing
    bca_capture
    bca_receiver
    bca_frontend
    bca_sim
    bca_survey
)
