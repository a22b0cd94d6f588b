// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/chowliu/planner.h>

#include "simulation/network_model.h"

#include <Eigen/Core>

#include <vector>

namespace gr::chowliu {

//! What makes a link easy or hard to find.
struct link_profile {
    int a = 0;
    int b = 0;
    Eigen::ArrayXd coherence; //!< on one grid for all links
    //! The most correlation energy that 1, 2, 4, ... adjacent lags hold.
    std::vector<double> energy_within;
    double lag = 0; //!< by which b trails a, on average over that energy
    //! d ln H / d omega, plus j lag, by frequency: what segments of a finite length blur.
    Eigen::ArrayXcd ripple;

    //! The adjacent lags that hold most of the energy.
    int span() const;
};

std::vector<link_profile> profile_links(const network_model& model);
std::vector<link_profile> profile_links(const network_outline& outline);
std::vector<link_profile> profile_links(const topology& pilot);

} // namespace gr::chowliu
