// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace mtx {

using Sink = std::function<void(std::string_view)>;

inline constexpr std::string_view kStandardOutput = "-";

struct Output {
  std::string path;  ///< Empty if the output was not requested. A path that ends in .gz is compressed.
  std::function<void(const Sink&)> writeContent;
};

/// Throws unless each output can be written and is neither an input nor another output. Empty paths are skipped.
/// Call it before the computation, so that an invalid path fails early.
void validateOutputPaths(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

/// Writes every file completely, or throws and leaves all of them unchanged.
void writeAtomically(const std::vector<Output>& outputs);

}  // namespace mtx
