# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_dca_separator_ff
label: DCA Separator (Real)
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
-   id: contrast
    label: Contrast
    category: Method
    dtype: enum
    default: bca.contrast.NON_GAUSSIANITY
    options: [bca.contrast.NON_GAUSSIANITY, bca.contrast.MOMENT, bca.contrast.ENTROPY]
    option_labels: [Non-Gaussianity, Absolute moment, Entropy]
    hide: part
-   id: beta
    label: Moment Order (beta)
    category: Method
    dtype: real
    default: '4'
    hide: ${ 'part' if 'MOMENT' in str(contrast) else 'all' }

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
- ${ 0 < beta <= 32 and beta != 2 }
- ${ num_inputs < block_length }
- ${ status_interval >= 0 }

templates:
    imports: from gnuradio import bca
    make: |-
        bca.dca_separator_ff(
            ${num_inputs},
            ${num_outputs},
            ${block_length},
            contrast=${contrast},
            beta=${beta})
        self.${id}.set_frozen(${frozen})
        self.${id}.set_status_interval(${status_interval})
    callbacks:
    - set_frozen(${frozen})
    - set_status_interval(${status_interval})

documentation: |-
    Separates a mixture of real sources by dependent component analysis. The sources may be dependent and need not be bounded. Each output carries one source at unit power.

    Inputs: the mixtures, 1 to 64.
    Outputs: the most sources expected. A source keeps its port and sign. Idle ports give zeros.
    Block Length: samples in each update, and so the latency.

    Contrast: what is sought in each output: its density's distance from the Gaussian, the mean of |x|^beta, or its entropy.
    Freeze: holds the matrix. The tags stay true.
    Status Interval: samples between status messages; 0 gives a few a second.

    Tags, on every output at the start of every block: sinr (dB, estimated blind) and locked. new_source marks where a port starts to carry another source. Upstream tags come out once. A changed rx_freq resets the separator.

    command takes a dictionary or a pair: reset, freeze, port_order.
    status gives a dictionary: offset, sinr, locked, num_sources, alpha, objective_value, delay, separator, channel.

file_format: 1
