// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimator_state.h"

#include "inference/infer.h"
#include "planning/more_samples.h"
#include "resources.h"
#include "support/raise_flag.h"
#include "support/refuse.h"

namespace gr::chowliu {
namespace {

// A tree summed over two networks need be neither.
constexpr double mixed_confidence = 0.5;

bool is_enough(const reading& now)
{
    return !now.is_empty() && now.seen().moments().segments >= 2;
}

template <class Sample>
sample_view view_of(const Sample* rows, index_t samples, sample_kind kind)
{
    constexpr auto size = static_cast<std::ptrdiff_t>(sizeof(Sample));
    return { rows, scalar_type::float32, kind, samples, samples * size, size };
}

} // namespace

std::vector<double> estimator::impl::gains(const front_end& inputs) const
{
    std::vector<double> total = inputs.gains;
    for (int channel = 0; channel < samples.channels(); ++channel) {
        total[channel] *= converter.scale(channel);
    }
    return total;
}

input_frame estimator::impl::frame(const reading& now) const
{
    return { radios.sample_rate(options.sample_rate),
             gains(now.inputs),
             now.inputs.tracks,
             now.time };
}

std::optional<double> estimator::impl::newest_time() const
{
    return std::max(radios.time_at(samples.position(), options.sample_rate),
                    supervisor.merged_time);
}

void estimator::impl::start_afresh(flag_code cause, const flag& event)
{
    supervisor.start_afresh(samples, 0, delayed_by(options.delays, samples.channels()));
    raise(supervisor.events, cause, event);
}

index_t estimator::impl::advance()
{
    index_t wanted = supervisor.advance(work());
    // Clocks that drift for long enough part by more than any ring.
    const index_t apart = offset_range(supervisor.tracks(), samples.end()).size();
    if (const index_t limit = reach(samples.channels(), kind()); apart > limit) {
        start_afresh(flag_code::out_of_reach,
                     { {},
                       samples.position(),
                       { static_cast<double>(apart), static_cast<double>(limit) } });
        wanted = supervisor.advance(work());
    }
    samples.release(supervisor.oldest_needed(work()));
    return wanted;
}

void estimator::impl::take(index_t count,
                           const std::function<void(const interval&)>& append)
{
    for (index_t done = 0; done < count || wanted == 0;) {
        if (wanted == 0) {
            wanted = advance();
            continue;
        }
        if (done > 0 && poll) {
            poll();
        }
        const index_t step = std::min(wanted, count - done);
        append({ done, done + step });
        wanted -= step;
        done += step;
    }
}

index_t estimator::impl::fewest_samples() const
{
    const frequency_grid grid{ std::max(options.segment_length, min_segment_length),
                               samples.is_complex() };
    return segmentation(samples.channels(), grid, options.method).span(2) +
           offset_range(supervisor.tracks(), samples.end()).size();
}

void estimator::impl::require_enough(bool has_enough) const
{
    if (!has_enough) {
        refuse("{} samples give fewer than two segments, and one segment makes every "
               "coherence 1; at least {} usable samples are needed",
               samples.position(),
               fewest_samples());
    }
}

estimator::estimator(int channels, sample_kind kind, const chowliu::settings& settings)
{
    check_size(channels, kind, settings);
    d_impl = std::make_unique<impl>();
    d_impl->options = settings;
    d_impl->pool = std::make_unique<thread_pool>(thread_count(channels, settings));
    d_impl->samples = { channels, kind == sample_kind::complex };
    reset();
}

estimator::estimator(estimator&& other) noexcept = default;
estimator& estimator::operator=(estimator&& other) noexcept = default;
estimator::~estimator() = default;

int estimator::channels() const { return d_impl->samples.channels(); }
sample_kind estimator::kind() const { return d_impl->kind(); }
const settings& estimator::settings() const { return d_impl->options; }
std::int64_t estimator::position() const { return d_impl->samples.position(); }

void estimator::set_interrupt(std::function<void()> poll)
{
    d_impl->poll = std::move(poll);
}

void estimator::reset()
{
    impl& self = *d_impl;
    self.samples = { channels(), self.samples.is_complex() };
    self.converter = { channels(), self.options.method == method::robust };
    self.radios = radio_clock(channels());
    self.supervisor = { self.samples,
                        delayed_by(self.options.delays, channels()),
                        self.options.segment_length };
    self.is_finished = false;
    self.wanted = 0;
}

void estimator::restart()
{
    impl& self = *d_impl;
    // Delays that were found are a hint for the new start, which the data can overrule.
    const bool keeps_delays =
        self.options.delays.empty() && self.options.method == method::robust;
    self.supervisor = { self.samples,
                        keeps_delays
                            ? delays_only(self.supervisor.tracks(), self.samples.end())
                            : delayed_by(self.options.delays, channels()),
                        self.options.segment_length };
    self.is_finished = false;
    self.wanted = 0;
}

void estimator::configure(const chowliu::settings& settings)
{
    check_size(channels(), kind(), settings);
    impl& self = *d_impl;
    const auto shape = [](const chowliu::settings& options) {
        return std::tuple(options.method,
                          options.segment_length,
                          normalised_bands(options),
                          options.delays,
                          options.horizon);
    };
    const bool restarts = shape(settings) != shape(self.options);
    if (settings.threads != self.options.threads) {
        self.pool = std::make_unique<thread_pool>(thread_count(channels(), settings));
    }
    self.options = settings;
    if (restarts) {
        restart();
    }
}

void estimator::push(const sample_view& samples)
{
    impl& self = *d_impl;
    if (samples.kind != kind()) {
        refuse("this estimator takes {} samples, but these are {}",
               self.samples.is_complex() ? "complex" : "real",
               self.samples.is_complex() ? "real" : "complex");
    }
    if (samples.samples < 0 || (samples.samples > 0 && samples.data == nullptr)) {
        refuse("a push needs data, and a count of 0 or more rather than {}",
               samples.samples);
    }
    if (samples.samples == 0) {
        return;
    }
    if (self.radios.has_news()) {
        self.hear_radios();
        self.wanted = 0;
    }
    self.converter.adapt(samples, self.samples);
    self.is_finished = false;
    std::vector<const float*> rows = self.converter.plain_rows(samples);
    if (rows.empty()) {
        self.take(samples.samples, [&](const interval& span) {
            self.converter.append(samples, span, self.samples, *self.pool);
        });
        return;
    }
    self.samples.borrow(std::move(rows));
    try {
        self.take(samples.samples,
                  [&](const interval& span) { self.samples.commit(span.size()); });
    } catch (...) {
        self.samples.keep_borrowed();
        throw;
    }
    self.samples.keep_borrowed();
}

void estimator::push(const std::complex<float>* rows, std::int64_t samples)
{
    push(view_of(rows, samples, sample_kind::complex));
}

void estimator::push(const float* rows, std::int64_t samples)
{
    push(view_of(rows, samples, sample_kind::real));
}

void estimator::note(const stream_event& event) { d_impl->radios.note(event); }

void estimator::finish()
{
    d_impl->wanted = 0;
    d_impl->supervisor.finish(d_impl->work());
    d_impl->is_finished = true;
}

topology estimator::report() const
{
    const impl& self = *d_impl;
    const reading now = self.supervisor.read(self.work());
    topology result;
    result.channels = channels();
    result.labels = self.options.labels;
    for (auto channel = static_cast<int>(result.labels.size()); channel < channels();
         ++channel) {
        result.labels.push_back(std::to_string(channel));
    }
    result.method = self.options.method;
    result.is_complex = self.samples.is_complex();
    result.sample_rate = self.radios.sample_rate(self.options.sample_rate);
    result.segment_length = now.inputs.cut.grid.length;
    result.first_sample = now.first_sample;
    result.samples = position() - now.first_sample + self.supervisor.merged_samples;
    result.evidence_age = now.evidence_age;
    result.final = self.is_finished;
    result.time = self.newest_time();
    result.center_frequency = self.radios.center_frequency();
    result.flags = now.flags;
    if (!is_enough(now)) {
        result.flags[flag_code::too_short].values = { static_cast<double>(
            self.fewest_samples()) };
        result.mi.resize(static_cast<std::size_t>(channels()) * channels());
        return result;
    }
    infer(now.seen(), now.lines, self.frame(now), self.options, *self.pool, result);
    for (int channel = 0; channel < channels(); ++channel) {
        // Keyed signals reach one peak too, so clipping is named only where it may
        // matter.
        if (now.inputs.clipped[channel] != 0 &&
            result.flags.count(flag_code::not_a_tree) > 0) {
            result.flags[flag_code::clipped].channels.push_back(channel);
        }
    }
    if (result.flags.count(flag_code::mixed) > 0) {
        result.confidence = std::min(result.confidence, mixed_confidence);
    } else {
        result.more_samples = more_samples(result);
    }
    return result;
}

topology estimator::result() const
{
    topology result = report();
    d_impl->require_enough(result.flags.count(flag_code::too_short) == 0);
    return result;
}

spectra estimator::spectra() const
{
    const impl& self = *d_impl;
    const reading now = self.supervisor.read(self.work());
    self.require_enough(is_enough(now));
    const input_frame frame = self.frame(now);
    return chowliu::spectra(std::make_shared<spectra::data>(spectra::data{
        now.seen().coherency(frame.gains, self.options, *self.pool), frame }));
}

} // namespace gr::chowliu
