# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_receiver_cc
label: BCA Receiver
category: '[BCA]'
flags: [python]

parameters:
-   id: num_inputs
    label: Antennas
    dtype: int
    default: '2'
-   id: num_outputs
    label: Outputs
    dtype: int
    default: '2'
-   id: block_length
    label: Block Length
    dtype: int
    default: '2048'
-   id: preambles
    label: Preambles
    dtype: raw
    default: '[]'
-   id: frozen
    label: Freeze
    category: Tracking
    dtype: bool
    default: 'False'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
    hide: ${ 'none' if frozen else 'part' }
-   id: status_interval
    label: Status Interval (samples)
    category: Tracking
    dtype: int
    default: '0'
    hide: part

inputs:
-   domain: stream
    dtype: complex
    multiplicity: ${ max(1, min(num_inputs, 64)) }
-   domain: message
    id: command
    optional: true

outputs:
-   domain: stream
    dtype: complex
    multiplicity: ${ max(1, min(num_outputs, 64)) }
-   domain: message
    id: status
    optional: true

asserts:
- ${ 1 <= num_inputs <= 64 }
- ${ 1 <= num_outputs <= 64 }
- ${ 16 <= block_length <= 2**20 }
- ${ num_inputs < block_length }
- ${ len(preambles) <= num_outputs }
- ${ status_interval >= 0 }

templates:
    imports: from gnuradio import bca
    make: |-
        bca.receiver_cc(${num_inputs}, ${num_outputs}, ${block_length}, ${preambles})
        self.${id}.set_frozen(${frozen})
        self.${id}.set_status_interval(${status_interval})
    callbacks:
    - set_frozen(${frozen})
    - set_status_interval(${status_interval})

documentation: |-
    Antennas in, symbols out. Each output gives the soft symbols of one QAM, PSK or APSK transmitter, at unit power and ready for a constellation decoder. It finds the symbol rate, carrier, pulse and modulation by itself. With one antenna it is a blind demodulator.

    Each output runs at its own rate, and an idle one gives nothing. Give each its own sink: a block that reads two of them in step would stall.

    Antennas: 1 to 64, of a coherent receiver.
    Outputs: 1 to 64, and may be more than the antennas: decided transmitters are cancelled, and others found beneath them. Other kinds of signal take none.
    Block Length: samples in each update.
    Preambles: for each output a list of symbols, or an empty one, as in [[1+1j, -1+1j, ...], []]. The transmitter that sends them gets that output, the right way up. BPSK needs at least 27 symbols, and QPSK 14.
    Freeze: holds the antennas' weights. Clocks and carriers are still followed.
    Status Interval: samples between status messages; 0 gives a few a second.

    Tags, on each block's first symbol: sinr (the modulation error ratio in dB), locked, modulation, symbol_rate and carrier (for each input sample), and input_offset. new_source marks another transmitter, and preamble the first symbol of one. Upstream tags move to the nearest symbol, with rx_rate and rx_time corrected.

    The messages are the BCA Separator's. The status also has overloaded, which is true while there seem to be more transmitters than can be resolved.

file_format: 1
