# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_capture_sink
label: Array Capture Sink
category: '[BCA]'
flags: [python]

parameters:
-   id: path
    label: Path
    dtype: file_save
-   id: type
    label: Input Type
    dtype: enum
    default: complex
    options: [complex, float]
    option_attributes:
        suffix: [c, f]
    hide: part
-   id: num_inputs
    label: Inputs
    dtype: int
    default: '2'
-   id: contents
    label: Contents
    dtype: enum
    default: bca.capture_contents.TRANSMITTERS
    options: [bca.capture_contents.TRANSMITTERS, bca.capture_contents.ANTENNAS]
    option_labels: [Transmitters, Antennas]
-   id: overwrite
    label: Overwrite
    dtype: bool
    default: 'False'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
-   id: sample_rate
    label: Sample Rate (0 = from tags)
    dtype: real
    default: '0'
    hide: ${ 'none' if sample_rate else 'part' }
-   id: frequency
    label: Frequency (0 = from tags)
    dtype: real
    default: '0'
    hide: ${ 'none' if frequency else 'part' }

inputs:
-   domain: stream
    dtype: ${ type }
    multiplicity: ${ max(1, min(num_inputs, 64)) }

asserts:
- ${ 1 <= num_inputs <= 64 }
- ${ sample_rate == 0 or sample_rate >= 1 }

templates:
    imports: from gnuradio import bca
    make: |-
        bca.capture_sink_${type.suffix}(
            ${path},
            ${num_inputs},
            contents=${contents},
            sample_rate=${sample_rate},
            frequency=${frequency},
            overwrite=${overwrite})

documentation: |-
    Writes its inputs as a SigMF collection.

    Contents:
    Transmitters, after a separator: Path is a folder. Each port that was ever used becomes source<k>.sigmf-data, with an annotation for each transmission, and the sinr and locked tags go to sinr.csv. gr_bca_plot draws the folder.
    Antennas, after a radio: Path is a stem. Each input becomes <Path>_ch<k>.sigmf-data, for gr_bca or the Array Capture Source.

    Overwrite: with No, the flowgraph refuses to start if such files exist. With Yes, they are replaced when it stops.
    Sample Rate, Frequency: for sources without rx_rate and rx_freq tags, or after a stock filter that leaves them stale.

    The first input's tags give the time, the gaps and the retunes. A full disk logs an error and ends the stream.

file_format: 1
