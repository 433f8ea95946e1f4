// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/short_time.h"

#include "estimation/spectrum.h"

namespace gr::bca::survey {

waveforms short_time_spectrum(const waveform_view& z, Index bins)
{
    const Index hop = bins / 2;
    Eigen::ArrayXf window = tukey_window(bins, 0.5);
    window /= std::sqrt(window.square().sum());
    waveforms spectra(bins, std::max<Index>(z.size() / hop - 1, 0));
    for (Index frame = 0; frame < spectra.cols(); ++frame) {
        const waveform spectrum = fourier(z.segment(frame * hop, bins) * window, bins);
        spectra.col(frame) << spectrum.tail(hop), spectrum.head(hop);
    }
    return spectra;
}

bin_covariances::bin_covariances(Index bins, Index num_antennas)
    : antennas(num_antennas), sums(Eigen::ArrayXXcd::Zero(bins, antennas * (antennas + 1) / 2)),
      frames(Eigen::ArrayXd::Zero(bins))
{
}

void bin_covariances::add(const short_time_spectra& spectra, Index frame, Index first, Index count)
{
    const auto part = [&](Index antenna) {
        return spectra[antenna].col(frame).segment(first, count);
    };
    for (Index i = 0, entry = 0; i < antennas; ++i) {
        for (Index j = 0; j <= i; ++j) {
            const waveform products = part(i) * part(j).conjugate();
            sums.col(entry++).segment(first, count) += products.cast<complex>();
        }
    }
    frames.segment(first, count) += 1;
}

bin_covariances& bin_covariances::operator+=(const bin_covariances& other)
{
    sums += other.sums;
    frames += other.frames;
    return *this;
}

matrix bin_covariances::at(Index bin) const
{
    matrix sum(antennas, antennas);
    for (Index i = 0, entry = 0; i < antennas; ++i) {
        for (Index j = 0; j <= i; ++j, ++entry) {
            sum(j, i) = std::conj(sums(bin, entry));
            sum(i, j) = sums(bin, entry);
        }
    }
    return sum;
}

} // namespace gr::bca::survey
