# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_capture_source
label: Array Capture Source
category: '[BCA]'
flags: [python]

parameters:
-   id: path
    label: Capture
    dtype: file_open
-   id: type
    label: Output Type
    dtype: enum
    default: complex
    options: [complex, float]
    option_attributes:
        suffix: [c, f]
    hide: part
-   id: num_channels
    label: Channels
    dtype: int
    default: '2'
-   id: repeat
    label: Repeat
    dtype: bool
    default: 'False'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
-   id: format
    label: Format (if headerless)
    dtype: string
    hide: ${ 'none' if format else 'part' }
-   id: sample_rate
    label: Sample Rate (0 = from file)
    dtype: real
    default: '0'
    hide: ${ 'none' if sample_rate else 'part' }

outputs:
-   domain: stream
    dtype: ${ type }
    multiplicity: ${ max(1, min(num_channels, 64)) }

asserts:
- ${ 1 <= num_channels <= 64 }
- ${ sample_rate == 0 or sample_rate >= 1 }

templates:
    imports: from gnuradio import bca
    make: |-
        bca.capture_source_${type.suffix}(
            ${path},
            ${num_channels},
            format=${format},
            sample_rate=${sample_rate},
            repeat=${repeat})

documentation: |-
    Replays an array capture, one port for each antenna, as fast as the flowgraph takes it. Add a Throttle for real time.

    Capture: any file of a SigMF recording, collection or archive, or its stem or folder; a WAV, .npy or file meta sink file; or a pattern such as ch*.dat or rec_*.iqf, taken in numeric order.
    Channels: must match the capture. For one headerless file, how many it interleaves.
    Format: for headerless files whose name does not give it: sc16 (UHD), fc32 (GNU Radio), cu8 (rtl_sdr), or any SigMF datatype.
    Sample Rate: for the tags, if the capture has none or a wrong one.

    Tags, on every port at the start and at each gap or retune: rx_rate, rx_freq and rx_time, and rx_gap with the seconds missing. Calibration stretches come out as zeros, between two calibration tags.

file_format: 1
