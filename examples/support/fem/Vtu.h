// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <string>
#include <vector>

#include "support/fem/Mesh.h"

namespace fem {

struct NodalField {
  std::string name;        ///< Without <, & or ".
  Eigen::VectorXd values;  ///< One per node, or node-major with one per axis.
};

/// Writes a VTK unstructured grid for ParaView. \throws std::runtime_error if the file cannot be written.
void writeVtu(const std::string& path, const Mesh& mesh, const std::vector<NodalField>& fields);

}  // namespace fem
