# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_separator_ff
label: BCA Separator (Real)
category: '[BCA]'
flags: [python]

parameters:
-   id: num_inputs
    label: Inputs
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
    dtype: float
    multiplicity: ${ max(1, min(num_inputs, 64)) }
-   domain: message
    id: command
    optional: true

outputs:
-   domain: stream
    dtype: float
    multiplicity: ${ max(1, min(num_outputs, 64)) }
-   domain: message
    id: status
    optional: true

asserts:
- ${ 1 <= num_inputs <= 64 }
- ${ 1 <= num_outputs <= num_inputs }
- ${ 16 <= block_length <= 2**20 }
- ${ 0 <= alpha <= 1 }
- ${ num_inputs < block_length }
- ${ status_interval >= 0 }

templates:
    imports: from gnuradio import bca
    make: |-
        bca.separator_ff(
            ${num_inputs},
            ${num_outputs},
            ${block_length},
            objective=${objective},
            alpha=${alpha},
            refine=${refine})
        self.${id}.set_frozen(${frozen})
        self.${id}.set_status_interval(${status_interval})
    callbacks:
    - set_alpha(${alpha})
    - set_refine(${refine})
    - set_frozen(${frozen})
    - set_status_interval(${status_interval})

documentation: |-
    Separates a mixture of bounded real sources, such as PAM signals or images, by bounded component analysis. The sources may be correlated. Each output carries one source at unit power.

    Inputs: the mixtures, 1 to 64.
    Outputs: the most sources expected. A source keeps its port and sign. Idle ports give zeros.
    Block Length: samples in each update, and so the latency.

    Freeze: holds the matrix. The tags stay true.
    Status Interval: samples between status messages; 0 gives a few a second.

    Objective, Alpha, Refine: the paper's parameters, for experiments. With Refine off, the block runs the paper's iteration alone.

    Tags, on every output at the start of every block: sinr (dB, estimated blind) and locked. new_source marks where a port starts to carry another source. Upstream tags come out once. A changed rx_freq resets the separator.

    command takes a dictionary or a pair: reset, freeze, alpha, objective, refine, port_order.
    status gives a dictionary: offset, sinr, locked, num_sources, alpha, objective_value, delay, separator, channel.

file_format: 1
