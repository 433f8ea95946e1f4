# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_gate
label: BCA Gate
category: '[BCA]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    default: complex
    options: [complex, float]
    option_labels: [Complex, Float]
    option_attributes:
        suffix: [cc, ff]
    hide: part
-   id: threshold_db
    label: Threshold (dB)
    dtype: real
    default: '10'
-   id: drop
    label: While Closed
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: [Zeros, Nothing]

inputs:
-   domain: stream
    dtype: ${ type }

outputs:
-   domain: stream
    dtype: ${ type }

templates:
    imports: from gnuradio import bca
    make: bca.gate_${type.suffix}(${threshold_db}, drop=${drop})
    callbacks:
    - set_threshold_db(${threshold_db})

documentation: |-
    Passes one output of a separator only while it is locked and its SINR reaches the threshold, so that decoders never see a mixture.

    While Closed: Zeros keeps the stream in step with the others. Nothing suits a file or a decoder of its own, but stalls any block that also reads another stream. With Nothing, rx_time, rx_rate, rx_freq and new_source are brought up to date where the gate opens.

file_format: 1
