# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_aligner_cc
label: BCA Aligner
category: '[BCA]'
flags: [python]

parameters:
-   id: num_inputs
    label: Antennas
    dtype: int
    default: '2'
-   id: max_offset
    label: Largest Offset
    dtype: int
    default: '262144'
-   id: offsets
    label: Known Offsets
    dtype: int_vector
    default: '[]'
    hide: ${ 'none' if offsets else 'part' }

inputs:
-   domain: stream
    dtype: complex
    multiplicity: ${ max(1, min(num_inputs, 64)) }

outputs:
-   domain: stream
    dtype: complex
    multiplicity: ${ max(1, min(num_inputs, 64)) }
-   domain: message
    id: offsets
    optional: true

asserts:
- ${ 1 <= num_inputs <= 64 }
- ${ 1 <= max_offset <= 262144 }
- ${ len(offsets) in (0, num_inputs) }
- ${ all(0 <= offset <= 262144 for offset in offsets) }

templates:
    imports: from gnuradio import bca
    make: bca.aligner_cc(${num_inputs}, ${max_offset}, offsets=${offsets})

documentation: |-
    Finds by how many whole samples each antenna is late, and removes that. Use it with receivers or file sinks that share a clock but do not start together.

    It measures at the start, and again when an antenna seems to have lost samples. It shifts nothing unless it is sure. The log and the offsets port give each result.

    Largest Offset: in samples.
    Known Offsets: one for each antenna, to skip all measurement.

    At the start a late antenna loses its first samples, which the others did not hear. Later, zeros stand in for lost samples. Tags stay with their samples.

file_format: 1
