// truelabel for C++17: the true labels behind noisy ones.  MIT OR Apache-2.0.
//
// Each name is that of a function in truelabel.h, which is the manual: DawidSkene::labels is
// tl_dawid_skene_labels, and find_label_issues is tl_find_label_issues.
//  - Whatever can fail takes a Context first, and throws truelabel::Error.
//  - Handles free themselves. They are immutable, so a copy is cheap and threads may share one.
//  - Arrays are read in place, and results are returned by value.
//  - get() gives the C handle, for calls to truelabel.h.
#ifndef TRUELABEL_HPP
#define TRUELABEL_HPP

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "truelabel.hpp needs C++17. In older C++, include truelabel.h."
#endif

#include "truelabel/crowdlab.hpp"
#include "truelabel/dawid_skene.hpp"
#include "truelabel/files.hpp"
#include "truelabel/issues.hpp"
#include "truelabel/latent.hpp"

#endif
