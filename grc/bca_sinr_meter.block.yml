# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_sinr_meter
label: BCA SINR Meter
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
        suffix: [cf, ff]
    hide: part
-   id: decimation
    label: Decimation
    dtype: int
    default: '1'

inputs:
-   domain: stream
    dtype: ${ type }

outputs:
-   label: sinr
    domain: stream
    dtype: float
-   label: locked
    domain: stream
    dtype: float
    optional: true

asserts:
- ${ decimation >= 1 }

templates:
    imports: from gnuradio import bca
    make: bca.sinr_meter_${type.suffix}(${decimation})

documentation: |-
    Turns the tags on one output of a separator into float streams, for the Qt number and time sinks.

    sinr: the latest SINR in dB; -30 before the first tag and on an idle port.
    locked: 1 while the stream carries one separated transmitter, otherwise 0.
    Decimation: input samples for each reading. The separator's block length gives one reading a block.

file_format: 1
