# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_separator_cc
label: BCA Separator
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
-   id: remove_dc
    label: Remove DC
    dtype: bool
    default: 'True'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
    hide: part
-   id: bursts
    label: Burst Tags
    dtype: bool
    default: 'False'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
    hide: ${ 'none' if bursts else 'part' }
-   id: live_rate
    label: Live Sample Rate
    dtype: real
    default: '0'
    hide: ${ 'none' if live_rate else 'part' }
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
-   id: taps
    label: Taps (0 = auto)
    category: Tracking
    dtype: int
    default: '0'
    hide: ${ 'part' if taps == 0 else 'none' }
-   id: objective
    label: Objective
    category: Method
    dtype: enum
    default: bca.objective.J21
    options: [bca.objective.J1, bca.objective.J21, bca.objective.J22, bca.objective.J2INF]
    option_labels: [J1 (product), 'J2,1 (sum)', 'J2,2 (norm)', 'J2,inf (largest)']
    hide: part
-   id: alpha
    label: Alpha (0 = auto)
    category: Method
    dtype: real
    default: '0'
    hide: part
-   id: refine
    label: Refine
    category: Method
    dtype: bool
    default: 'True'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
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
- ${ 1 <= num_outputs <= num_inputs }
- ${ 16 <= block_length <= 2**20 }
- ${ 0 <= alpha <= 1 }
- ${ 0 <= taps and num_inputs * taps <= 256 }
- ${ num_inputs * taps < block_length }
- ${ live_rate >= 0 }
- ${ status_interval >= 0 }

templates:
    imports: from gnuradio import bca
    make: |-
        bca.separator_cc(
            ${num_inputs},
            ${num_outputs},
            ${block_length},
            objective=${objective},
            alpha=${alpha},
            refine=${refine},
            remove_dc=${remove_dc},
            taps=${taps},
            bursts=${bursts},
            live_rate=${live_rate})
        self.${id}.set_frozen(${frozen})
        self.${id}.set_status_interval(${status_interval})
    callbacks:
    - set_alpha(${alpha})
    - set_refine(${refine})
    - set_frozen(${frozen})
    - set_status_interval(${status_interval})

documentation: |-
    Separates transmitters that share a frequency, with no pilots or calibration. Connect one input to each antenna of a coherent receiver. Each output carries one transmitter at unit power; carrier and symbol timing are left to the stock blocks.

    Antennas: 1 to 64, at least as many as there are transmitters.
    Outputs: the most transmitters expected. A transmitter keeps its port while it is on the air. Idle ports give zeros.
    Block Length: the most samples in a block, and so the latency. A block ends sooner where the scene changes.
    Remove DC: turn off to keep a carrier that stands still at 0 Hz, and behind a channel selector that leaves the radio's DC out.
    Burst Tags: marks each burst for Tagged File Sink (burst) and Tags To PDU (SOB, EOB). Packets are separated either way.
    Live Sample Rate: behind a fast radio, give its rate. Searches then take about 40 % of a core at most, even if packets are missed. With 0, searches that find something get far more time.

    Freeze: holds the matrix. The tags stay true.
    Status Interval: samples between status messages; 0 gives a few a second.
    Taps: 0 finds echoes and unequal cables by itself, and leaves the outputs in step with the inputs. Above 0, the fixed length of the FIR filter on each antenna; the outputs and their tags then lag by Taps / 2 samples.

    Objective, Alpha, Refine: the paper's parameters, for experiments. With Refine off, the block runs the paper's iteration alone.

    Tags, on every output at the start of every block: sinr (dB, estimated blind) and locked. new_source marks where a port starts to carry another source. Upstream tags come out once. A changed rx_freq resets the separator.

    command takes a dictionary or a pair: reset, freeze, alpha, objective, refine, port_order.
    status gives a dictionary: offset, sinr, locked, num_sources, alpha, objective_value, delay, separator, channel, responses.

file_format: 1
