// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// What a transmitter looks like, learnt from its output. A model splits the output into the part
// that it explains and a residual; whatever in the inputs predicts the residual is interference.

#include "bca/sample_block.h"
#include "kernels/residual.h"

#include <optional>
#include <variant>

namespace gr::bca {

//! The disturbance of an output of which nothing is known: -30 dB.
inline constexpr double unknown_disturbance = 1e3;

//! Means over a block of a function f of the output z, here the residual.
struct influence {
    double slope = 0;  //!< df / dz
    double energy = 0; //!< |f|^2
    double along = 0;  //!< Re(f conj(z))

    //! How fast f's correlation with an interferer grows with its leak into an output of `power`.
    double curvature(double power) const { return slope - along / power; }
    //! The noise on that correlation, for one sample.
    double scatter(double power) const;
    //! What one sample says about a leak: the Fisher information beyond a Gaussian's.
    double information(double power) const;
};

//! Cumulants of a signal of unit power. Those of independent signals add up.
struct cumulants {
    double fourth = 0;
    double sixth = 0;
};

struct model_reading {
    influence residual;
    double power = 0;
    //! Noise and interference over the signal, or more: the model's own faults count too.
    double disturbance = unknown_disturbance;
    std::optional<bca::cumulants> cumulants; //!< from an envelope model
    bool holds = true;                       //!< false: the output does not look like the model

    double information() const { return holds ? residual.information(power) : 0; }
};

//! The block that an output belongs to.
struct block_shape {
    std::size_t length;
    double count;
};

//! BPSK, square and cross QAM at one sample a symbol, on a carrier of its own.
struct grid_model {
    int levels_re = 2;
    int levels_im = 2;
    double unit_spacing = M_SQRT2; //!< of the constellation at unit power
    double spacing = M_SQRT2;
    double rail_variance = 0; //!< of the noise; 0 before the first reading
    double phase = 0;         //!< at the block's first sample
    double frequency = 0;     //!< radians a sample

    //! Reads an output, and takes one step of expectation maximisation toward it.
    model_reading read(kernels::signal z, block_shape block, kernels::mutable_signal residual);

    //! The noise's standard deviation on a rail, in spacings.
    double blur() const { return std::sqrt(rail_variance) / spacing; }
    //! Whether decisions are so sure that no other constellation can be the true one.
    bool decided() const;
    //! Whether it has so many points that other signals, or mixtures, can pass for it.
    bool fine() const { return levels_re > 4; }
    //! The smallest turn that leaves the constellation as it is.
    double symmetry() const { return levels_im == 1 ? M_PI : M_PI_2; }
};

//! APSK, and QAM whose phase cannot be followed.
struct ring_model {
    kernels::ring_radii radii{};

    //! Reads an output, and moves each ring to the mean of its samples.
    model_reading read(kernels::signal z, block_shape block, kernels::mutable_signal residual);
};

//! Any signal, by the distribution of its modulus: pulse-shaped, constant-envelope or buried.
struct envelope_model {
    kernels::envelope_polynomial gain{};
    float ceiling = 1;

    //! The polynomial nearest to the score of z's distribution (score matching). If the receiver
    //! `clips`, it leaves the peaks alone, since clipping and not the source has shaped them.
    static envelope_model fit(kernels::signal z, block_shape block, bool clips = false);

    model_reading
    read(kernels::signal z, block_shape block, kernels::mutable_signal residual) const;
};

class source_model
{
public:
    source_model() = default;
    template <typename Model>
    explicit source_model(const Model& model) : d_model(model)
    {
    }

    model_reading read(kernels::signal z, block_shape block, kernels::mutable_signal residual);

    //! Follows its output being multiplied by `factor`.
    void scale(complex factor);
    //! Moves on to the block that starts `samples` later.
    void advance(std::size_t samples);

    const grid_model* grid() const { return std::get_if<grid_model>(&d_model); }
    bool decided() const { return grid() != nullptr && grid()->decided(); }
    //! Two levels a rail fit any QAM after a fashion. More do not, once they have been chosen.
    bool multilevel() const { return grid() != nullptr && grid()->levels_re > 2; }
    bool recognised() const { return decided() || multilevel(); }

private:
    std::variant<envelope_model, ring_model, grid_model> d_model;
};

} // namespace gr::bca
