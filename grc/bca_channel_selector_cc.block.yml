# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_channel_selector_cc
label: BCA Channel Selector
category: '[BCA]'
flags: [python]

parameters:
-   id: num_inputs
    label: Antennas
    dtype: int
    default: '2'
-   id: sample_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
-   id: offset
    label: Offset
    dtype: real
    default: '0'
-   id: bandwidth
    label: Bandwidth
    dtype: real
    default: samp_rate / 10
-   id: remove_dc
    label: Remove DC
    dtype: bool
    default: 'False'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
    hide: ${ 'none' if remove_dc else 'part' }

inputs:
-   domain: stream
    dtype: complex
    multiplicity: ${ max(1, min(num_inputs, 64)) }

outputs:
-   domain: stream
    dtype: complex
    multiplicity: ${ max(1, min(num_inputs, 64)) }

asserts:
- ${ 1 <= num_inputs <= 64 }
- ${ 0 < sample_rate / 20480 <= bandwidth <= sample_rate }
- ${ abs(offset) <= sample_rate / 2 }

templates:
    imports: from gnuradio import bca
    make: bca.channel_selector_cc(${num_inputs}, ${sample_rate}, ${offset}, ${bandwidth}, remove_dc=${remove_dc})
    callbacks:
    - set_offset(${offset})

documentation: |-
    Shifts one channel to 0 Hz, filters it and decimates it, on all antennas alike. Put it before the separator whenever the radio hears more than the one channel.

    Offset: of the channel's centre from the radio's, in Hz. It may change during a run.
    Bandwidth: of the channel, in Hz, carrier offsets included.
    Remove DC: takes out each receiver's DC before the shift. Turn it on when the channel covers the radio's centre, and then turn the separator's off.

    The decimation is max(1, int(sample_rate / (1.25 * bandwidth))), so the output rate is a little above the bandwidth. Tags stay with their samples; rx_rate, rx_freq and rx_time are corrected.

file_format: 1
