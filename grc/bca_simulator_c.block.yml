# SPDX-License-Identifier: GPL-3.0-or-later
id: bca_simulator_c
label: BCA Simulator
category: '[BCA]'
flags: [python]

parameters:
-   id: num_antennas
    label: Antennas
    dtype: int
    default: '4'
-   id: modulations
    label: Modulations
    dtype: raw
    default: "['qpsk', '16qam']"
-   id: snr_db
    label: SNR (dB)
    dtype: real
    default: '30'
-   id: seed
    label: Seed
    dtype: int
    default: '1'
    hide: part
-   id: truth
    label: Truth Outputs
    dtype: bool
    default: 'False'
    hide: part
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
-   id: enabled
    label: On the Air
    category: Transmitters
    dtype: raw
    default: '[]'
    hide: part
-   id: power_db
    label: Power (dB)
    category: Transmitters
    dtype: real_vector
    default: '0'
    hide: part
-   id: samples_per_symbol
    label: Samples/Symbol
    category: Transmitters
    dtype: real_vector
    default: '1'
    hide: part
-   id: rolloff
    label: Roll-off
    category: Transmitters
    dtype: real_vector
    default: '0.35'
    hide: part
-   id: carrier_offset
    label: Carrier Offset
    category: Transmitters
    dtype: real_vector
    default: '0'
    hide: part
-   id: correlation
    label: Correlation
    category: Transmitters
    dtype: real
    default: '0'
    hide: part
-   id: burst_length
    label: Burst Length
    category: Transmitters
    dtype: int
    default: '0'
    hide: part
-   id: burst_slot
    label: Burst Slot
    category: Transmitters
    dtype: int
    default: '0'
    hide: ${ 'part' if burst_length else 'all' }
-   id: burst_load
    label: Burst Load
    category: Transmitters
    dtype: real
    default: '0.5'
    hide: ${ 'part' if burst_length else 'all' }
-   id: channel
    label: Matrix
    category: Channel
    dtype: raw
    default: None
    hide: part
-   id: doppler
    label: Doppler
    category: Channel
    dtype: real
    default: '0'
    hide: part
-   id: echoes
    label: Echoes
    category: Channel
    dtype: raw
    default: '[]'
    hide: part
-   id: antenna_delays
    label: Antenna Delays
    category: Channel
    dtype: real_vector
    default: '[]'
    hide: part
-   id: dc
    label: DC Offset
    category: Channel
    dtype: real
    default: '0'
    hide: part
-   id: impulse_rate
    label: Impulse Rate
    category: Channel
    dtype: real
    default: '0'
    hide: part

outputs:
-   label: ant
    domain: stream
    dtype: complex
    multiplicity: ${ max(1, min(num_antennas, 64)) }
-   label: truth
    domain: stream
    dtype: complex
    multiplicity: ${ max(1, len(modulations)) }
    optional: true
    hide: ${ not (truth and modulations) }

asserts:
- ${ 1 <= num_antennas <= 64 }
- ${ set(map(str.lower, modulations)) <= set('bpsk qpsk 8psk 16qam 32qam 64qam 128qam 256qam 16apsk 32apsk gmsk fsk tone fm noise uniform oqpsk pi4qpsk am ssb ook ofdm'.split()) }
- ${ len(enabled) in (0, len(modulations)) }
- ${ {len(power_db), len(samples_per_symbol), len(rolloff), len(carrier_offset)} <= {1, len(modulations)} }
- ${ min(samples_per_symbol) >= 1 }
- ${ max(map(abs, carrier_offset)) <= 0.5 }
- ${ len(antenna_delays) in (0, num_antennas) }

templates:
    imports: from gnuradio import bca
    make: |-
        bca.simulator_c(
            ${num_antennas},
            ${modulations},
            snr_db=${snr_db},
            seed=${seed},
            power_db=${power_db},
            samples_per_symbol=${samples_per_symbol},
            rolloff=${rolloff},
            carrier_offset=${carrier_offset},
            correlation=${correlation},
            channel=${channel},
            doppler=${doppler},
            echoes=${echoes},
            antenna_delays=${antenna_delays},
            burst_length=${burst_length},
            burst_slot=${burst_slot},
            burst_load=${burst_load},
            dc=${dc},
            impulse_rate=${impulse_rate})
        self.${id}.set_enabled(${enabled})
    callbacks:
    - set_snr_db(${snr_db})
    - set_enabled(${enabled})

documentation: |-
    Co-channel transmitters as an antenna array hears them, to try the separator without a radio. It runs as fast as it can: put a Throttle on one output for a live display. Times are in samples and frequencies in cycles a sample.

    Modulations: a name for each transmitter: bpsk, qpsk, 8psk, 16qam, 32qam, 64qam, 128qam, 256qam, 16apsk, 32apsk, gmsk, fsk, tone, fm, noise, uniform, oqpsk, pi4qpsk, am, ssb, ook or ofdm.
    SNR: one 0 dB transmitter's mean power at one antenna, over the noise there. It may change during a run.
    Truth Outputs: what each transmitter sent, at unit power. Connect them from the first on.

    On the Air: True or False for each transmitter; [] is all. It may change during a run.
    Power, Samples/Symbol, Roll-off, Carrier Offset: one value for all, or one for each. Above one sample a symbol, pulses are shaped and each transmitter has its own clock.
    Correlation: between neighbouring transmitters' symbols.
    Burst Length: above 0, random bursts, each from a new direction, in slots unless Burst Slot is 0. Burst Load is the share of slots used or of time on the air.

    Matrix: a row for each antenna; None draws a Rayleigh channel.
    Doppler: the highest Doppler shift of the fading.
    Echoes: a (delay, power in dB) pair for each further path, such as [(1.5, -6)].
    Antenna Delays: how late each antenna is.

file_format: 1
