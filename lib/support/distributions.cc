// SPDX-License-Identifier: GPL-3.0-or-later
#include "support/distributions.h"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <cmath>

namespace gr::chowliu {
namespace {

namespace policies = boost::math::policies;
using quick = policies::policy<policies::promote_double<false>,
                               policies::digits10<8>,
                               policies::overflow_error<policies::ignore_error>>;

} // namespace

double normal_cdf(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

double student_cdf(double t, double degrees_of_freedom)
{
    return cdf(boost::math::students_t_distribution<double, quick>(degrees_of_freedom),
               t);
}

double gamma_tail(double shape, double ratio)
{
    return boost::math::gamma_q(shape, shape * std::max(ratio, 0.0), quick());
}

double gamma_ratio_tail(double shape, double mean_shape, double ratio)
{
    return boost::math::ibeta(mean_shape,
                              shape,
                              mean_shape / (mean_shape + shape * std::max(ratio, 0.0)),
                              quick());
}

double gamma_threshold(double shape, double chance)
{
    return boost::math::gamma_q_inv(shape, chance, quick()) / shape;
}

} // namespace gr::chowliu
