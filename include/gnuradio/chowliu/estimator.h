// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/api.h>
#include <gnuradio/chowliu/settings.h>
#include <gnuradio/chowliu/spectra.h>
#include <gnuradio/chowliu/topology.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>

namespace gr::chowliu {

enum class scalar_type {
    int8,
    uint8,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    float32,
    float64
};

/*!
 * \brief Samples of all inputs, wherever they lie in memory.
 *
 * Strides are in bytes, and may be negative. A complex sample is two adjacent scalars, in
 * native byte order.
 */
struct sample_view {
    const void* data = nullptr;
    scalar_type type = scalar_type::float32;
    sample_kind kind = sample_kind::complex;
    std::int64_t samples = 0; //!< of each input
    std::ptrdiff_t channel_stride = 0;
    std::ptrdiff_t sample_stride = 0;
};

//! A radio's clock, split as in an rx_time tag.
struct timestamp {
    std::int64_t seconds = 0;
    double fraction = 0;
};

//! What a radio says about the next sample. Repeating what is known changes nothing.
struct stream_event {
    std::optional<int> channel; //!< every input if empty
    std::optional<timestamp> time;
    std::optional<double> sample_rate;
    std::optional<double> center_frequency;
};

/*!
 * \brief Finds how the inputs of a stream are connected.
 *
 * Results depend on the samples and events alone: not on how they were cut into pushes,
 * nor on when results were read. Use one estimator from one thread at a time.
 */
class CHOWLIU_API estimator
{
public:
    //! \throws std::invalid_argument for bad settings, or a size past the memory limit
    estimator(int channels, sample_kind kind, const chowliu::settings& settings = {});
    estimator(estimator&& other) noexcept;
    estimator& operator=(estimator&& other) noexcept;
    ~estimator();

    int channels() const;
    sample_kind kind() const;
    const chowliu::settings& settings() const;
    //! Samples of each input pushed since construction or reset().
    std::int64_t position() const;

    //! \throws std::invalid_argument if the samples are not of this estimator's kind
    void push(const sample_view& samples);
    //! Each input's samples follow the previous input's.
    void push(const std::complex<float>* rows, std::int64_t samples);
    void push(const float* rows, std::int64_t samples);

    //! Takes a radio's tag, which applies from the next sample pushed.
    void note(const stream_event& event);

    //! Ends the stream: searches once more for inputs still unlinked, and makes results
    //! final. A later push() carries on.
    void finish();

    //! Forgets everything, and counts samples from 0 again.
    void reset();
    //! Forgets the samples and flags so far, but keeps the position and the radio's tags.
    void restart();

    //! Applies new settings. Those that shape what is summed make it restart: method,
    //! segment_length, bands, delays and horizon.
    //! \throws std::invalid_argument for bad settings, and then changes nothing
    void configure(const chowliu::settings& settings);

    //! \throws std::invalid_argument with fewer than two segments
    topology result() const;
    //! As result(), but too few samples give no edges and the flag too_short.
    topology report() const;
    //! \throws std::invalid_argument with fewer than two segments
    chowliu::spectra spectra() const;

    //! \p poll is called now and then during long calls, on the calling thread. If it
    //! throws, the call ends; position() tells how much of a push was taken.
    void set_interrupt(std::function<void()> poll);

    //! An empty estimator for another stretch of the same inputs, which starts from this
    //! one's segment length and alignment.
    estimator sibling() const;
    //! Adds what \p other has seen of a disjoint stretch of the same inputs.
    //! \throws std::invalid_argument if they do not match, and then changes nothing
    void merge(const estimator& other);

    //! Writes the whole state, with a format version and a checksum.
    void save(std::ostream& stream) const;
    //! \throws std::invalid_argument if the state is damaged or from a newer release
    static estimator load(std::istream& stream);

private:
    struct impl;
    std::unique_ptr<impl> d_impl;
};

} // namespace gr::chowliu
