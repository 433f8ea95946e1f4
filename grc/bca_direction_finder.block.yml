# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_direction_finder
label: BCA Direction Finder
category: '[BCA]'
flags: [python]

parameters:
-   id: shape
    label: Array
    dtype: enum
    default: circle
    options: [circle, line, custom]
    option_labels: [Circle, Line, Custom]
-   id: num_antennas
    label: Antennas
    dtype: int
    default: '5'
    hide: ${ 'all' if shape == 'custom' else 'none' }
-   id: radius
    label: Radius (m)
    dtype: real
    default: '0.2'
    hide: ${ 'none' if shape == 'circle' else 'all' }
-   id: spacing
    label: Spacing (m)
    dtype: real
    default: '0.3'
    hide: ${ 'none' if shape == 'line' else 'all' }
-   id: positions
    label: Positions (m)
    dtype: raw
    default: '[(0, 0), (0.3, 0), (0, 0.3)]'
    hide: ${ 'none' if shape == 'custom' else 'all' }
-   id: frequency
    label: Frequency (Hz)
    dtype: real
    default: '433.92e6'
-   id: gains
    label: Receivers' Gains
    dtype: complex_vector
    default: '[]'
    hide: ${ 'none' if len(gains) else 'part' }

inputs:
-   id: status
    domain: message
    optional: true

outputs:
-   id: bearings
    domain: message
    optional: true

asserts:
- ${ frequency > 0 }
- ${ shape != 'circle' or radius > 0 }
- ${ shape != 'line' or spacing > 0 }
- ${ 2 <= (len(positions) if shape == 'custom' else num_antennas) <= 64 }
- ${ len(gains) in (0, len(positions) if shape == 'custom' else num_antennas) }

templates:
    imports: from gnuradio import bca
    make: |-
        % if shape == 'circle':
        bca.direction_finder(bca.circular_array(${num_antennas}, ${radius}), ${frequency}, ${gains})
        % elif shape == 'line':
        bca.direction_finder(bca.linear_array(${num_antennas}, ${spacing}), ${frequency}, ${gains})
        % else:
        bca.direction_finder(${positions}, ${frequency}, ${gains})
        % endif
    callbacks:
    - set_frequency(${frequency})
    - set_gains(${gains})

documentation: |-
    Turns the status messages of a BCA Separator into a bearing for each of its ports, in degrees anticlockwise from the x axis. A port that is not locked, or whose channel fits no direction, gets NaN.

    Array: in a circle, antenna k of n lies at 360 k / n degrees. A line runs along the x axis, and gives 0 to 180 degrees.
    Positions: (x, y) for each antenna.
    Frequency: of the channel on the air.
    Receivers' Gains: one complex gain for each antenna, which is taken out; empty if they are alike.

file_format: 1
